import { digestOf, sha256 } from '#core/digest';
import { checkWorkspaceSteps } from '#core/engine-workspace';
import type { RecoveryInput, RecoveryOperation } from '#core/recovery';
import type { PlanResult, PlanRunSpec, RunGateway } from '#core/run-gateway';
import { freezeFiles } from '../bundle/freeze.js';
import { takeSnapshot } from '../bundle/snapshot.js';
import { contentDigestOf } from '../plan/content-digest.js';
import { findState } from '../plan/find-state.js';
import { prepareProjectDir, reportFailure } from '../plan/make-plan.js';
import { PlanRules } from '../plan/plan-rules.js';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { runStage } from '../run/stage.js';
import { checkWorkflow } from '../run/workflow-checks.js';
import { describePush } from './describe-push.js';
import { previewLock } from './lock-preview.js';
import { planOf } from './operation-plans.js';
import { preparationOf } from './operation-stages.js';
import { refuseUnfitProject } from './preview-operation.js';
import { probeLock } from './probe-lock.js';
import { inputVariables, sealOperation } from './seal-operation.js';
import { readState } from './state-version.js';

/** The plan run of a push or of a lock's release. It sets the backend up as a plan would, and looks. */
export async function previewRecovery(
  run: Run,
  spec: PlanRunSpec,
  operation: RecoveryOperation,
  gateway: RunGateway,
): Promise<PlanResult> {
  const { recovery: input = { cutOff: [] }, workflow } = spec;
  checkWorkflow(workflow, true);
  checkWorkspaceSteps(spec, [...workflow.plan, ...workflow.apply]);
  await run.prepare(gateway);
  await refuseUnfitProject(run, spec);
  const before = await takeSnapshot(run.workspace);
  await prepareProjectDir(run);

  const rules = new PlanRules(run, spec);
  const stage = await runStage(run, rules, { name: 'plan', steps: preparationOf(workflow.plan) });
  if (stage.failure) return reportFailure(run, stage, stage.failure.output);
  run.confinement.watchdog.breached.throwIfAborted();
  await rules.sources.afterStage();

  const env = { ...run.env, ...stage.variables };
  const { state, ...version } = await readState(run, env);
  const pushedState = operation.kind === 'state-push' ? input.state : undefined;
  const text =
    operation.kind === 'state-push'
      ? describePush(run, state, input)
      : previewLock(
          operation.kind === 'state-unlock' ? operation.lockId : null,
          await seeLock(run, env, input),
          input,
        );
  const plan = planOf([]);
  const content = await contentDigestOf(plan, run.workspace.data);
  return sealOperation(run, spec, gateway, {
    plan,
    text,
    files: await freezeFiles(run.workspace, before, run.host.settings.limits),
    state: { ...(await findState(run, stage.variables, null)), lineage: version.lineage },
    contentDigest: digestOf([content, version, sha256(pushedState ?? '')]),
    verified: true,
    manifest: {
      serial: version.serial,
      pushedState,
      variables: { options: [], env: inputVariables(stage.variables) },
    },
  });
}

async function seeLock(run: Run, env: Env, input: RecoveryInput) {
  return run.spec.managedState ? input.lock : (await probeLock(run, env)).holder;
}
