import { digestOf } from '#core/digest';
import { checkWorkspaceSteps } from '#core/engine-workspace';
import { UserError } from '#core/errors';
import { isRecovery, type StateEdit } from '#core/operation';
import type { PlanResult, PlanRunSpec, RunGateway } from '#core/run-gateway';
import { findRemovals } from '#engine/operations';
import { freezeFiles } from '../bundle/freeze.js';
import { takeSnapshot } from '../bundle/snapshot.js';
import { contentDigestOf } from '../plan/content-digest.js';
import { findState } from '../plan/find-state.js';
import { prepareProjectDir, reportFailure } from '../plan/make-plan.js';
import { learnSecretsOfFailure, showPlan } from '../plan/show-plan.js';
import type { Run } from '../run/run.js';
import { runStage, shownOutput, type StageResult } from '../run/stage.js';
import { checkWorkflow } from '../run/workflow-checks.js';
import { importPreview, removalPreview, type Preview } from './operation-plans.js';
import { stagesOf } from './operation-stages.js';
import { PreviewRules } from './preview-rules.js';
import { findMissingWorkspace } from './propose-workspace.js';
import { inputVariables, sealOperation } from './seal-operation.js';

/** The plan run of `import` and `state rm`: it finds out what they would do, and writes nothing. */
export async function previewOperation(
  run: Run,
  spec: PlanRunSpec,
  operation: StateEdit,
  gateway: RunGateway,
): Promise<PlanResult> {
  checkWorkflow(spec.workflow, true);
  const { preview, write, verified } = stagesOf(spec.workflow, operation);
  checkWorkspaceSteps(spec, [...preview.steps, ...write.steps]);
  await run.prepare(gateway);
  await refuseUnfitProject(run, spec);
  if (!verified && !spec.unverifiedApply) {
    throw new UserError(
      `The workflow's ${preview.name} stage has no built-in ${preview.name} step, so it could write ` +
        "something that nobody approved. Add that step, or set unverified_apply: true in the server's repo config.",
    );
  }
  const before = await takeSnapshot(run.workspace);
  await prepareProjectDir(run);

  const rules = new PreviewRules(run, spec, operation);
  const stage = await runStage(run, rules, preview);
  if (stage.failure) return reportFailure(run, stage, stage.failure.output);
  const { version } = rules;
  if (!version) throw new Error('the preview ended without its built-in step');
  const { plan, text } = await readPreview(run, rules, operation, stage).catch(async (error) => {
    await learnSecretsOfFailure(run, stage);
    throw error;
  });
  await rules.removeTraces();

  const ownOutput = shownOutput({ ...stage, executed: stage.executed.slice(0, -1) });
  const content = await contentDigestOf(plan, run.workspace.data);
  return sealOperation(run, spec, gateway, {
    plan,
    text: `${ownOutput}\n${text}`.trim(),
    files: await freezeFiles(run.workspace, before, run.host.settings.limits),
    state: { ...(await findState(run, stage.variables, null)), lineage: version.lineage },
    // After another write, the same address may stand for another object.
    contentDigest: digestOf([content, version, verified || spec.lease.runId]),
    verified,
    manifest: {
      serial: version.serial,
      variables: { options: rules.variableOptions, env: inputVariables(stage.variables) },
    },
  });
}

export async function refuseUnfitProject(run: Run, spec: PlanRunSpec): Promise<void> {
  if (run.terragrunt) {
    throw new UserError(
      isRecovery(spec.operation)
        ? 'This is a Terragrunt unit. Repair its state by hand, then resolve it.'
        : 'This is a Terragrunt unit. Add an import or removed block to its configuration, and plan that.',
    );
  }
  if (await findMissingWorkspace(run, spec)) {
    throw new UserError(
      `The backend has no workspace ${spec.project.workspace} yet. Plan the project, which offers to create it.`,
    );
  }
}

async function readPreview(
  run: Run,
  rules: PreviewRules,
  operation: StateEdit,
  stage: StageResult,
): Promise<Preview> {
  run.confinement.watchdog.breached.throwIfAborted();
  await rules.sources.afterStage();
  if (operation.kind === 'import')
    return importPreview((await showPlan(run, stage.variables, run.stop)).plan, operation.address);
  const { output = '' } = stage.executed.at(-1) ?? {};
  return removalPreview(findRemovals(output), operation.addresses);
}
