import { UnavailableError } from '#core/errors';

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 60_000;
const ATTEMPTS_BEFORE_PARKING = 6;
const PARKED_DELAY_MS = 15 * 60_000;

/** No message is ever dropped: an outage keeps its place in line, a lasting refusal steps aside. */
export function planRetry(error: unknown, attempts: number): { delayMs: number; parked: boolean } {
  const backoff = Math.min(FIRST_DELAY_MS * 2 ** (attempts - 1), LONGEST_DELAY_MS);
  if (error instanceof UnavailableError) {
    return { delayMs: Math.max(backoff, error.retryAfterMs ?? 0), parked: false };
  }
  const parked = attempts >= ATTEMPTS_BEFORE_PARKING;
  return { delayMs: parked ? PARKED_DELAY_MS : backoff, parked };
}
