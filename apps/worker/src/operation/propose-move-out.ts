import { digestOf, sha256 } from '#core/digest';
import type { PlanResult, PlanRunSpec, RunGateway, StateLocation } from '#core/run-gateway';
import type { FrozenFiles } from '../bundle/freeze.js';
import { contentDigestOf } from '../plan/content-digest.js';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { describePush } from './describe-push.js';
import { planOf } from './operation-plans.js';
import { inputVariables, sealOperation } from './seal-operation.js';
import { readState } from './state-version.js';

/** What a plan run gives in place of a plan that would create everything again in a new backend. */
export async function proposeMoveOut(
  run: Run,
  spec: PlanRunSpec,
  gateway: RunGateway,
  { state, files, variables }: { state: StateLocation; files: FrozenFiles; variables: Env },
): Promise<PlanResult | null> {
  const { stateToCarry } = spec;
  const isEmptyBackend = state.lineage === null && !state.throwAway && state.backend !== 'none';
  if (!stateToCarry || !isEmptyBackend || run.terragrunt) return null;
  const { state: current, ...version } = await readState(run, { ...run.env, ...variables });
  const plan = planOf([]);
  const content = await contentDigestOf(plan, run.workspace.data);
  const result = await sealOperation(run, spec, gateway, {
    plan,
    text: describePush(run, current, { state: stateToCarry.text, cutOff: [] }),
    files,
    state: { ...state, lineage: version.lineage },
    contentDigest: digestOf([content, version, sha256(stateToCarry.text)]),
    verified: true,
    manifest: {
      serial: version.serial,
      pushedState: stateToCarry.text,
      variables: { options: [], env: inputVariables(variables) },
    },
  });
  return { ...result, carriesVersion: stateToCarry.version };
}
