import type { PlanResult, PlanRunSpec, RunGateway, StateLocation } from '#core/run-gateway';
import { reviewPlan } from '#review/review-plan';
import type { Manifest } from '../bundle/format.js';
import type { FrozenFiles } from '../bundle/freeze.js';
import { secretsForApply } from '../plan/frozen-secrets.js';
import { checkPolicies } from '../policy/check-policies.js';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { uploadBundle } from '../run/transfers.js';
import type { Preview } from './operation-plans.js';

export interface Proposed extends Preview {
  files: FrozenFiles;
  state: StateLocation;
  contentDigest: string;
  verified: boolean;
  manifest: Pick<Manifest, 'variables' | 'serial' | 'backend' | 'pushedState'>;
}

/** Reviews an operation, checks it against the policies, and stores what its apply needs. */
export async function sealOperation(
  run: Run,
  spec: PlanRunSpec,
  gateway: RunGateway,
  { plan, text, files, state, contentDigest, verified, ...rest }: Proposed,
): Promise<Extract<PlanResult, { review: unknown }>> {
  // Only an import runs the pull's providers and modules with apply credentials.
  const source = spec.operation?.kind === 'import' ? spec.sourceChanges : null;
  const review = reviewPlan(plan, text, run.redactor, source);
  const json = JSON.stringify(plan);
  const policies = spec.policies && (await checkPolicies(run, spec.policies, json, gateway));
  const manifest: Manifest = {
    checkoutPath: run.view.repo,
    planDigest: null,
    lineage: state.lineage,
    secrets: secretsForApply(run, json),
    expectsNewSecrets: true,
    ...rest.manifest,
  };
  if (!spec.check) await uploadBundle(run, gateway, () => files(manifest));
  return {
    outcome: 'changes',
    review,
    state,
    contentDigest,
    verified,
    ...(policies && { policies }),
  };
}

export function inputVariables(variables: Env): Env {
  return Object.fromEntries(
    Object.entries(variables).filter(([name]) => name.startsWith('TF_VAR_')),
  );
}
