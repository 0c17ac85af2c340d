import { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { UserError } from '#core/errors';
import { parseJson } from '#core/json';
import { isAboutLock, isRecovery } from '#core/operation';
import type { ApplyResult, ApplyRunSpec, RunGateway } from '#core/run-gateway';
import { mayHaveWritten } from '#core/states';
import { lineageOf } from '#engine/lineage';
import { findCompleted } from '#review/apply-output';
import { sensitiveValuesOfState } from '#review/sensitive-values';
import { openStream, sealStream } from '#seal/cipher';
import type { Manifest } from '../bundle/format.js';
import { restoreBundle } from '../bundle/restore.js';
import { createWorkspace } from '../operation/create-workspace.js';
import { readStateFile } from '../operation/state-file.js';
import { retryUntilTaken } from '../retry.js';
import { failureOutcome } from '../run/interruption.js';
import { pullState } from '../run/query-engine.js';
import type { Run } from '../run/run.js';
import { runStage, shownOutput } from '../run/stage.js';
import { download, outlastOutage } from '../run/transfers.js';
import { restoreProviders } from '../sources/cached-providers.js';
import { applyOutcome, type Written } from './apply-outcome.js';
import { ApplyRules, readsStateAfterwards } from './apply-rules.js';
import { carryOut } from './carry-out.js';
import { readErroredState, removeErroredStates } from './errored-state.js';
import { findInState, findLock, redactedLock } from './findings.js';
import { recover } from './recover.js';

export function notStarted(output: string): ApplyResult {
  return { outcome: 'not-started', output, completed: [], stateRescued: false, lineage: null };
}

export async function applyPlan(
  run: Run,
  spec: ApplyRunSpec,
  gateway: RunGateway,
): Promise<ApplyResult> {
  const { redactor } = run;
  await run.prepare(gateway);
  const sealed = await download(run, () => gateway.readBundle(spec.lease));
  const manifest = await restoreBundle(openStream(sealed, spec.bundleKey), run.workspace);
  if ((manifest.checkoutPath ?? run.view.repo) !== run.view.repo) {
    throw new UserError(
      'The plan was made at another path than this worker has, and could fail halfway. Give plan ' +
        'and apply workers the same --sandbox, and without one the same --data-dir. Then plan again.',
    );
  }
  redactor.learn(manifest.secrets);
  await restoreProviders(run);
  await run.terragrunt?.sealTo(manifest);
  await removeErroredStates(run);
  await outlastOutage(run, () => gateway.begin(spec.lease));

  const written = await write(run, manifest);
  const { stage, outcome = applyOutcome(stage, failureOutcome(run.stop)) } = written;
  const rescued = await rescueState(run, spec, gateway);

  const isHalfDone = mayHaveWritten(outcome) && outcome !== 'applied';
  const mayBeNew = mayHaveWritten(outcome) && readsStateAfterwards(manifest);
  const worthReading =
    !manifest.backend && !isAboutLock(spec.operation) && (isHalfDone || mayBeNew);
  const state = worthReading ? await pullState(run, stage.variables) : undefined;
  redactor.learn(sensitiveValuesOfState(state));
  const hasLooked = written.stateLock !== undefined || manifest.backend;
  const lock = hasLooked ? written.stateLock : await findLock(run, stage, outcome);

  const everyOutput = stage.executed.map(({ output }) => output).join('\n');
  const completed = findCompleted(stripVTControlCharacters(everyOutput));
  return {
    outcome,
    output: redactor.redact(stage.failure?.output ?? shownOutput(stage)).trim(),
    completed: completed.map(({ address, action }) => ({
      address: redactor.redact(address),
      action,
    })),
    stateRescued: rescued !== null,
    lineage: lineageOf(state) ?? manifest.lineage,
    ...(isHalfDone && findInState(rescued ? rescued.state : state, completed, redactor)),
    ...(rescued && { backendSerial: readStateFile(state)?.serial }),
    ...(lock !== undefined && { stateLock: lock && redactedLock(lock, redactor) }),
  };
}

async function write(run: Run, manifest: Manifest): Promise<Written> {
  const { operation } = run.spec;
  if (isRecovery(operation)) return recover(run, operation, manifest);
  if (operation) return carryOut(run, operation, manifest);
  if (!manifest.backend) return { stage: await runStage(run, new ApplyRules(run, manifest)) };
  const { stage, isStale } = await createWorkspace(run, manifest.backend);
  return isStale ? { stage, outcome: 'stale-state' } : { stage };
}

async function rescueState(run: Run, spec: ApplyRunSpec, gateway: RunGateway) {
  const file = await readErroredState(run);
  if (file === null) return null;
  const state = parseJson(file.toString());
  run.redactor.learn(sensitiveValuesOfState(state));
  const sealed = () => sealStream(Readable.from([file]), spec.rescuedStateKey);
  const logger = run.host.logger.child({ runId: spec.lease.runId });
  // This is the only record of what the apply made, and the wipe comes next.
  await retryUntilTaken(() => gateway.writeRescuedState(spec.lease, sealed()), logger);
  return { state };
}
