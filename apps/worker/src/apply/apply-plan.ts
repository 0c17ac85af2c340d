import { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { UserError } from '#core/errors';
import type { ApplyResult, ApplyRunSpec, RunGateway } from '#core/run-gateway';
import { lineageOf } from '#engine/lineage';
import { findCompleted } from '#review/apply-output';
import { parseJson } from '#review/plan-json';
import { sensitiveValuesOfState } from '#review/sensitive-values';
import { openStream, sealStream } from '#seal/cipher';
import type { Manifest } from '../bundle/format.js';
import { restoreBundle } from '../bundle/restore.js';
import { createWorkspace } from '../operation/create-workspace.js';
import { retryUntilTaken } from '../retry.js';
import { failureOutcome } from '../run/interruption.js';
import { pullState } from '../run/query-engine.js';
import type { Run } from '../run/run.js';
import { runStage, shownOutput, type StageResult } from '../run/stage.js';
import { download, outlastOutage } from '../run/transfers.js';
import { restoreProviders } from '../sources/cached-providers.js';
import { applyOutcome } from './apply-outcome.js';
import { ApplyRules, readsStateAfterwards } from './apply-rules.js';
import { carryOut } from './carry-out.js';
import { readErroredState, removeErroredStates } from './errored-state.js';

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

  const { stage, isStale } = await write(run, manifest);
  const outcome = isStale ? 'stale-state' : applyOutcome(stage, failureOutcome(run.stop));
  const rescued = await rescueState(run, spec, gateway);

  const mayHaveWritten = outcome !== 'not-started' && outcome !== 'stale-state';
  const worthReading = !manifest.backend && readsStateAfterwards(manifest);
  const state = mayHaveWritten && worthReading ? await pullState(run, stage.variables) : undefined;
  redactor.learn(sensitiveValuesOfState(state));

  const everyOutput = stage.executed.map(({ output }) => output).join('\n');
  return {
    outcome,
    output: redactor.redact(stage.failure?.output ?? shownOutput(stage)).trim(),
    completed: findCompleted(stripVTControlCharacters(everyOutput)).map(({ address, action }) => ({
      address: redactor.redact(address),
      action,
    })),
    stateRescued: rescued,
    lineage: lineageOf(state) ?? manifest.lineage,
  };
}

async function write(
  run: Run,
  manifest: Manifest,
): Promise<{ stage: StageResult; isStale: boolean }> {
  const { operation } = run.spec;
  if (operation) return carryOut(run, operation, manifest);
  if (manifest.backend) return createWorkspace(run, manifest.backend);
  return { stage: await runStage(run, new ApplyRules(run, manifest)), isStale: false };
}

async function rescueState(run: Run, spec: ApplyRunSpec, gateway: RunGateway): Promise<boolean> {
  const state = await readErroredState(run);
  if (state === null) return false;
  run.redactor.learn(sensitiveValuesOfState(parseJson(state.toString())));
  const sealed = () => sealStream(Readable.from([state]), spec.rescuedStateKey);
  const logger = run.host.logger.child({ runId: spec.lease.runId });
  // This is the only record of what the apply made, and the wipe comes next.
  await retryUntilTaken(() => gateway.writeRescuedState(spec.lease, sealed()), logger);
  return true;
}
