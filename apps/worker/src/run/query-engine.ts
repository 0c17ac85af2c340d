import { parseJson } from '#core/json';
import { STATE_PULL_ARGS } from '#engine/commands';
import type { CommandResult } from '#sandbox/sandbox';
import type { Env } from './environment.js';
import type { Run } from './run.js';

const MAX_ANSWER_BYTES = 400 * 1024 * 1024;
const AFTERMATH_TIMEOUT_MS = 60_000;

/** Runs an engine command that only reads, in a workspace that it cannot alter. */
export function queryEngine(
  run: Run,
  args: string[],
  env: Env,
  stop: AbortSignal,
): Promise<CommandResult> {
  const options = { readOnly: true, captureBytes: MAX_ANSWER_BYTES, stop, graceMs: 0 };
  return run.exec([run.view.engineBinary, ...args], env, options);
}

/** For a query that must be made even though the run itself has been interrupted. */
export function aftermathTimeout(): AbortSignal {
  return AbortSignal.timeout(AFTERMATH_TIMEOUT_MS);
}

/** Undefined if the state cannot be read. */
export async function pullState(run: Run, variables: Env): Promise<unknown> {
  const env = { ...run.env, ...variables };
  const answer = await queryEngine(run, STATE_PULL_ARGS, env, aftermathTimeout()).catch(() => null);
  return answer?.exitCode === 0 ? parseJson(answer.captured ?? '') : undefined;
}
