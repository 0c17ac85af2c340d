import { runPlanlock } from '../support/e2e/planlock-setup.js';

/**
 * A short lease that a busy machine can still renew: it grows with the time that the command takes
 * to load the server's code, under two seconds on idle cores.
 */
export async function leaseForThisMachine(leastMs: number): Promise<number> {
  const start = performance.now();
  await runPlanlock(['audit', 'export', '--data-dir', import.meta.dirname]);
  return Math.max(leastMs, Math.round(performance.now() - start) * 2);
}
