import type { WriteLimit } from '#config/write-limits';
import { UnavailableError } from '#core/errors';
import type { Quota } from './forge.js';

/** The forge has asked the whole account to wait. */
export class RateLimitedError extends UnavailableError {
  constructor(
    message: string,
    override readonly retryAfterMs: number,
  ) {
    super(message, retryAfterMs);
  }
}

export interface Expense {
  /** Names whoever the forge holds to its limits. */
  account: string;
  /** Those that the request counts against. None for a read. */
  limits: readonly WriteLimit[];
  quota: Quota | null;
}

/** What all clients of an account share, in whichever process. */
export interface Budget {
  /** Counts a request that is about to be sent, or throws `UnavailableError` if it has to wait. */
  admit(expense: Expense): Promise<void>;
  pause(account: string, ms: number): Promise<void>;
}

/** Every request of the bot's goes through here. */
export async function withinBudget<T>(
  budget: Budget | undefined,
  expense: Expense,
  send: () => Promise<T>,
): Promise<T> {
  await budget?.admit(expense);
  try {
    return await send();
  } catch (error) {
    if (error instanceof RateLimitedError) await budget?.pause(expense.account, error.retryAfterMs);
    throw error;
  }
}
