import { mkdtemp, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { UserError } from '#core/errors';
import { parseJson } from '#core/json';
import type { LockHolder, RecoveryOperation } from '#core/recovery';
import type { Step } from '#core/workflow';
import { lineageOf } from '#engine/lineage';
import { lineagePushArgs, statePushArgs } from '#engine/operations';
import { forceUnlockArgs } from '#engine/state-lock';
import type { Manifest } from '../bundle/format.js';
import { wrongLockId } from '../operation/lock-preview.js';
import { setsVariables } from '../operation/operation-stages.js';
import { probeLock } from '../operation/probe-lock.js';
import { readStateVersion } from '../operation/state-version.js';
import type { Env } from '../run/environment.js';
import { failureOutcome } from '../run/interruption.js';
import type { Run } from '../run/run.js';
import { runStage, type StageResult } from '../run/stage.js';
import type { Written } from './apply-outcome.js';
import { plannedVariables } from './carry-out.js';

/** Gives the engine one command. */
type Write = (name: string, args: string[]) => Promise<StageResult>;

interface Ready {
  /** The steps that set variables. */
  prepared: StageResult;
  env: Env;
  write: Write;
}

/**
 * The apply run of a push or of a lock's release. Of the workflow it runs only the steps that set
 * variables, which may be what opens the backend. No provider is started.
 */
export async function recover(
  run: Run,
  operation: RecoveryOperation,
  manifest: Manifest,
): Promise<Written> {
  const { pushedState } = manifest;
  const file = pushedState === undefined ? null : await layOut(run, pushedState);
  const prepared = await runStage(
    run,
    { foreknowledge: 'none', engineArgs: () => Promise.resolve(null) },
    { name: 'apply', steps: run.spec.workflow.apply.filter(setsVariables) },
  );
  if (prepared.failure) return { stage: prepared, outcome: 'not-started' };
  const env = { ...plannedVariables(manifest), ...run.env, ...prepared.variables };
  const write: Write = async (name, args) => {
    const step: Step = { kind: 'apply', extraArgs: [] };
    const rules = {
      foreknowledge: 'none',
      engineArgs: () => Promise.resolve(args),
      beforeCommand: () => Promise.resolve(env),
    } as const;
    const stage = await runStage(run, rules, { name, steps: [step] });
    return { ...stage, variables: prepared.variables };
  };
  if (operation.kind !== 'state-push') {
    const lockId = operation.kind === 'state-unlock' ? operation.lockId : null;
    return release(run, { prepared, env, write }, lockId);
  }
  if (file === null) return refused(run, prepared, 'The preview kept no state to push.');
  return push(run, { prepared, env, write }, file, manifest);
}

async function push(
  run: Run,
  { prepared, env, write }: Ready,
  file: string,
  manifest: Manifest,
): Promise<Written> {
  const now = await readStateVersion(run, env).catch(asRefusal);
  if (now instanceof UserError) return refused(run, prepared, now.message);
  if (now.lineage !== manifest.lineage || now.serial !== manifest.serial) {
    const stale = refused(run, prepared, 'The state was written after the preview.');
    return { ...stale, outcome: 'stale-state' };
  }
  const stage = await write('state push', statePushArgs(file));
  if (stage.failure || now.lineage !== null) return { stage };
  const lineage = lineageOf(parseJson(manifest.pushedState ?? ''));
  const pushed = await readStateVersion(run, env).catch(asRefusal);
  // A serial above 1 means that someone has written since, which a forced push would undo.
  if (pushed instanceof UserError || pushed.lineage === lineage || pushed.serial > 1)
    return { stage };
  const again = await write('lineage', lineagePushArgs(file));
  return { stage: { ...again, executed: [...stage.executed, ...again.executed] } };
}

async function release(
  run: Run,
  { prepared, env, write }: Ready,
  lockId: string | null,
): Promise<Written> {
  const { holder, output } = await probeLock(run, env);
  if (holder === undefined)
    return refused(run, prepared, `The backend did not say who holds its lock.\n\n${output}`);
  if (holder === null || lockId === null) return { stage: prepared, stateLock: holder };
  if (holder.id !== lockId)
    return refused(run, prepared, wrongLockId(holder, lockId).message, holder);
  // No run can free another's lock on managed state, so the server does as it takes this report.
  if (run.spec.managedState) {
    if (run.stop.aborted) return { stage: prepared, outcome: failureOutcome(run.stop) };
    return { stage: prepared, stateLock: holder };
  }

  const stage = await write('lock release', forceUnlockArgs(lockId));
  const { holder: stateLock } = await probeLock(run, env);
  if (stage.failure || stateLock?.id !== lockId) return { stage, stateLock };
  const failure = { output: 'The backend took the release, but kept the lock.', culprit: null };
  return { stage: { ...stage, failure }, stateLock };
}

function refused(run: Run, stage: StageResult, output: string, stateLock?: LockHolder): Written {
  run.record('end', output);
  const failure = { output, culprit: null };
  return { stage: { ...stage, failure }, outcome: 'not-started', stateLock };
}

function asRefusal(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

/** Before any process of the run. Returns its path as the run sees it. */
async function layOut(run: Run, state: string): Promise<string> {
  const path = join(await mkdtemp(join(run.workspace.home, 'push-')), 'pushed.tfstate');
  await writeFile(path, state, { mode: 0o600 });
  return join(run.view.home, relative(run.workspace.home, path));
}
