import { setImmediate as letOthersIn } from 'node:timers/promises';
import type { Database, Transaction } from '../database/database.js';

/** Each transaction holds up all other writes, so it removes only this many records. */
export const STEP = 20;

/** Repeats `step`, each time in a transaction of its own, until it says that it was the last. */
export async function inSteps(
  database: Database,
  step: (tx: Transaction) => Promise<'more' | 'done'>,
  signal?: AbortSignal,
): Promise<void> {
  do {
    // SQLite answers at once, so without a pause no request would get a turn.
    await letOthersIn();
    if (signal?.aborted) return;
  } while ((await database.transaction(step)) === 'more');
}
