import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 90_000;

/** Polls until `probe` gives something truthy. `describe` explains a failure to get there. */
export async function eventually<T>(
  probe: () => T | Promise<T>,
  describe: () => string | Promise<string>,
  patienceMs = PATIENCE_MS,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting. ${await describe()}`);
    await sleep(100);
  }
}
