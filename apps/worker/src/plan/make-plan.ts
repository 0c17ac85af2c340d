import { rm, writeFile } from 'node:fs/promises';
import { sha256 } from '#core/digest';
import { checkWorkspaceSteps, refuseUnclearWorkspace } from '#core/engine-workspace';
import { UserError } from '#core/errors';
import type { PlanResult, PlanRunSpec, RunGateway } from '#core/run-gateway';
import { BACKEND_OVERRIDE, BACKEND_OVERRIDE_FILE } from '#engine/managed-state';
import { inputsToRepeat } from '#engine/variables';
import { hasChanges } from '#review/changes';
import { findDrift } from '#review/drift/find-drift';
import type { PlanJson } from '#review/plan-json';
import { tidyPlanText } from '#review/plan-text';
import { reviewPlan } from '#review/review-plan';
import { hasUnknownSecrets } from '#review/sensitive-values';
import type { Manifest } from '../bundle/format.js';
import { freezeFiles, type FrozenFiles } from '../bundle/freeze.js';
import { takeSnapshot, type Snapshot } from '../bundle/snapshot.js';
import { proposeMoveOut } from '../operation/propose-move-out.js';
import { proposeWorkspace } from '../operation/propose-workspace.js';
import { checkPolicies } from '../policy/check-policies.js';
import { failureOutcome, interruptionOf } from '../run/interruption.js';
import type { Run } from '../run/run.js';
import { runStage, shownOutput, type StageResult } from '../run/stage.js';
import { uploadBundle } from '../run/transfers.js';
import { checkWorkflow, UNVERIFIED_REMEDY } from '../run/workflow-checks.js';
import {
  inspectUnit,
  learnDependencySecrets,
  type PlannedUnit,
} from '../terragrunt/planned-unit.js';
import { readPlainFile } from '../workspace/plain-files.js';
import { contentDigestOf } from './content-digest.js';
import { findState } from './find-state.js';
import { frozenSecretsOf, secretsForApply } from './frozen-secrets.js';
import { PlanRules } from './plan-rules.js';
import { assertDestroysAll, withoutState } from './removal-check.js';
import { learnSecretsOfFailure, showPlan } from './show-plan.js';

interface Frozen {
  files: FrozenFiles;
  /** These three are null for a workflow that saves no plan. */
  planFile: Buffer | null;
  plan: PlanJson | null;
  /** The plan as the engine printed it. */
  json: string | null;
  unit: PlannedUnit | null;
}

export async function makePlan(
  run: Run,
  spec: PlanRunSpec,
  gateway: RunGateway,
): Promise<PlanResult> {
  const appliesSavedPlan = checkWorkflow(spec.workflow, spec.unverifiedApply);
  checkWorkspaceSteps(spec, [...spec.workflow.plan, ...spec.workflow.apply]);
  await run.prepare(gateway);
  // Generators give each unit a workspace only to make Atlantis run them side by side.
  if (run.terragrunt) refuseUnclearWorkspace(spec);
  const creation = await proposeWorkspace(run, spec, gateway);
  // A deleted project whose workspace was never created has no state.
  if (creation && spec.removal) return withoutState(creation);
  if (creation) return creation;
  const rules = new PlanRules(run, spec);
  await rules.refuseOutsideVarFiles(spec.args);
  const before = await takeSnapshot(run.workspace);
  await prepareProjectDir(run);

  const stage = await runStage(run, rules);
  await learnDependencySecrets(run);
  if (stage.failure) return reportFailure(run, stage, stage.failure.output);

  const { files, planFile, plan, json, unit } = await freeze(run, rules, before, stage).catch(
    async (error) => {
      await learnSecretsOfFailure(run, stage);
      throw error;
    },
  );
  if (spec.removal) assertDestroysAll(plan);
  const verified = appliesSavedPlan && planFile !== null;
  const state = await findState(run, stage.variables, planFile);
  const moveOut = await proposeMoveOut(run, spec, gateway, {
    state,
    files,
    variables: stage.variables,
  });
  if (moveOut) return moveOut;
  // Nothing tells what an unverified apply will do, so no two such plans are the same.
  const contentDigest =
    verified && plan
      ? await contentDigestOf(plan, run.workspace.data, unit?.digest)
      : sha256(spec.lease.runId);
  const review = reviewPlan(plan, shownOutput(stage), run.redactor, spec.sourceChanges);
  if (spec.findsDrift && plan) review.drift = findDrift(plan, review, run.redactor, run.view.repo);
  if (unit && (!plan || hasChanges(plan))) review.findings?.push(...unit.hooks());
  const given = { variables: stage.variables, options: rules.planOptions };
  const frozenSecrets = plan ? await frozenSecretsOf(run, plan, given) : [];
  if (frozenSecrets.length > 0) review.frozenSecrets = frozenSecrets;
  const policies = spec.policies && (await checkPolicies(run, spec.policies, json, gateway));
  const found = {
    review,
    state,
    contentDigest,
    verified,
    ...(policies && { policies }),
    ...(unit && { mocked: unit.mocked }),
  };

  const engineSawChanges = stage.executed.some(({ exitCode }) => exitCode === 2);
  if (verified && plan && !engineSawChanges && !hasChanges(plan) && !spec.applyEvenIfUnchanged) {
    return { outcome: 'no-changes', ...found };
  }
  if (spec.check) return { outcome: 'changes', ...found };
  const env = { ...run.env, ...stage.variables };
  const manifest: Manifest = {
    checkoutPath: run.view.repo,
    planDigest: verified ? sha256(planFile) : null,
    lineage: state.lineage,
    secrets: secretsForApply(run, json),
    expectsNewSecrets: !verified || !plan || hasUnknownSecrets(plan),
    variables: plan
      ? inputsToRepeat(spec.engine, plan, rules.planOptions, env)
      : { options: [], env: {} },
    ...(unit && { terragrunt: unit.manifest(plan) }),
  };
  await uploadBundle(run, gateway, () => files(manifest));
  return { outcome: 'changes', ...found };
}

/** Whatever the repository has committed under these names is not ours. */
export async function prepareProjectDir(run: Run): Promise<void> {
  const override = run.onHost(BACKEND_OVERRIDE_FILE);
  await rm(run.planFileOnHost, { recursive: true, force: true });
  if (run.spec.managedState === null) return;
  await rm(override, { recursive: true, force: true });
  await writeFile(override, BACKEND_OVERRIDE, { flag: 'wx' });
}

async function freeze(
  run: Run,
  rules: PlanRules,
  before: Snapshot,
  stage: StageResult,
): Promise<Frozen> {
  run.confinement.watchdog.breached.throwIfAborted();
  const unit = await inspectUnit(run, stage.variables);
  const planFile = await readPlainFile(run.planFileOnHost);
  if (planFile === null && !run.spec.unverifiedApply) {
    throw new UserError(
      "The workflow's plan stage left no plan at $PLANFILE. Use the built-in plan step, or run " +
        `"terraform plan -out $PLANFILE". ${UNVERIFIED_REMEDY}`,
    );
  }
  await rules.sources.afterStage();
  const files = await freezeFiles(run.workspace, before, run.host.settings.limits);
  const { plan, json } = planFile
    ? await showPlan(run, stage.variables, run.stop)
    : { plan: null, json: null };
  if (plan?.errored) {
    const output = tidyPlanText(shownOutput(stage));
    throw new UserError(`${output}\n\nPlanning failed, and the saved plan is incomplete.`.trim());
  }
  return { files, planFile, plan, json, unit };
}

export async function reportFailure(
  run: Run,
  stage: StageResult,
  output: string,
): Promise<PlanResult> {
  const outcome = failureOutcome(run.stop);
  const interruption = interruptionOf(run.stop);
  const willBeReported = interruption !== 'shutdown' && interruption !== 'lease-lost';
  if (willBeReported) await learnSecretsOfFailure(run, stage);
  return { outcome, output: tidyPlanText(run.redactor.redact(output)) };
}
