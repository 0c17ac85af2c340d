import { UnavailableError } from '#core/errors';
import { HeldBackError } from '../budget/forge-budget.js';

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 60_000;
const ATTEMPTS_BEFORE_PARKING = 6;
const LONGEST_PARKED_DELAY_MS = 15 * 60_000;

/**
 * No message is ever dropped: an outage keeps its place in line, a lasting refusal steps aside.
 * Delays only ever double, so a refusal of some seconds does not cost a quarter of an hour.
 */
export function planRetry(error: unknown, attempts: number): { delayMs: number; parked: boolean } {
  if (error instanceof HeldBackError) return { delayMs: error.retryAfterMs, parked: false };
  const backoff = FIRST_DELAY_MS * 2 ** (attempts - 1);
  if (error instanceof UnavailableError) {
    const delayMs = Math.max(Math.min(backoff, LONGEST_DELAY_MS), error.retryAfterMs ?? 0);
    return { delayMs, parked: false };
  }
  return {
    delayMs: Math.min(backoff, LONGEST_PARKED_DELAY_MS),
    parked: attempts >= ATTEMPTS_BEFORE_PARKING,
  };
}
