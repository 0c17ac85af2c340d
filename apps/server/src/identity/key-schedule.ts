import type { SigningKey } from './signing-key.entity.js';

const DAY_MS = 24 * 60 * 60_000;
export const SIGNS_FOR_MS = 30 * DAY_MS;
/** Clouds cache the key set, so a key is in it for this long before its first token. */
export const PUBLISHED_AHEAD_MS = 2 * DAY_MS;
/** For verifiers whose clocks are behind. */
export const LEEWAY_MS = 10 * 60_000;

type Scheduled = Pick<SigningKey, 'signsFrom' | 'neededUntil'>;

/** A server whose clock is behind may find that no key has begun, and then takes the first. */
export function signerAmong<Key extends Scheduled>(keys: Key[], now: number): Key | undefined {
  const inOrder = keys.toSorted((a, b) => a.signsFrom - b.signsFrom);
  return inOrder.findLast(({ signsFrom }) => signsFrom <= now) ?? inOrder[0];
}

/** When a key that is added now should begin to sign; null if none is due. */
export function nextKeyStart(keys: Scheduled[], now: number): number | null {
  if (keys.length === 0) return now;
  const latest = Math.max(...keys.map(({ signsFrom }) => signsFrom));
  return now + PUBLISHED_AHEAD_MS >= latest + SIGNS_FOR_MS ? now + PUBLISHED_AHEAD_MS : null;
}

export function spentAmong<Key extends Scheduled>(keys: Key[], now: number): Key[] {
  const since = signerAmong(keys, now)?.signsFrom ?? 0;
  return keys.filter((key) => key.signsFrom < since && key.neededUntil + LEEWAY_MS < now);
}
