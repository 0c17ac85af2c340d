import type { LockHolder } from '#core/recovery';
import { LOCK_PROBE_ARGS, readProbe } from '#engine/state-lock';
import type { Env } from '../run/environment.js';
import { aftermathTimeout } from '../run/query-engine.js';
import type { Run } from '../run/run.js';

export interface Probe {
  /** Null if the state is free, and undefined if that could not be told. */
  holder: LockHolder | null | undefined;
  /** Not redacted. */
  output: string;
}

/** A cancel does not stop it: killed with the lock in hand, it would leave a stuck one. */
export async function probeLock(run: Run, env: Env): Promise<Probe> {
  const { exitCode, output } = await run.exec([run.view.engineBinary, ...LOCK_PROBE_ARGS], env, {
    readOnly: true,
    stop: aftermathTimeout(),
    graceMs: 10_000,
  });
  return { holder: readProbe(exitCode, output), output };
}
