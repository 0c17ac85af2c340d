import { setTimeout as sleep } from 'node:timers/promises';

/** Runs `pass` now and then after each pause, never twice at once, until `signal` aborts. */
export async function repeat(
  pass: () => Promise<void>,
  options: { pauseMs: number; signal: AbortSignal; onError: (error: unknown) => void },
): Promise<void> {
  const { pauseMs, signal, onError } = options;
  while (!signal.aborted) {
    await pass().catch(onError);
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}
