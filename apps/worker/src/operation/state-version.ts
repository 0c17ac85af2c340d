import { UserError } from '#core/errors';
import { memberOf, parseJson } from '#core/json';
import { STATE_PULL_ARGS } from '#engine/commands';
import { lineageOf } from '#engine/lineage';
import { sensitiveValuesOfState } from '#review/sensitive-values';
import type { Env } from '../run/environment.js';
import { queryEngine } from '../run/query-engine.js';
import type { Run } from '../run/run.js';

export interface StateVersion {
  lineage: string | null;
  serial: number;
}

/** What a saved plan would have recorded. */
export async function readStateVersion(run: Run, env: Env): Promise<StateVersion> {
  const { lineage, serial } = await readState(run, env);
  return { lineage, serial };
}

/** `state` is null if there is none. Also teaches the run's redactor the state's secrets. */
export async function readState(run: Run, env: Env): Promise<StateVersion & { state: unknown }> {
  const { exitCode, output, captured } = await queryEngine(run, STATE_PULL_ARGS, env, run.stop);
  const text = captured?.trim() ?? null;
  if (exitCode === 0 && text === '') return { lineage: null, serial: 0, state: null };
  const state = parseJson(text ?? '');
  const serial = memberOf(state, 'serial');
  if (exitCode !== 0 || typeof serial !== 'number')
    throw new UserError(`The state could not be read.\n\n${output}`.trim());
  run.redactor.learn(sensitiveValuesOfState(state));
  return { lineage: lineageOf(state), serial, state };
}
