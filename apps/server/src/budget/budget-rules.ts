import type { WriteLimit } from '#config/write-limits';
import type { Quota } from '#forge/forge';

/**
 * A write goes out only while less than its rank's share of each limit is used, so the lower ranks
 * always leave room for the higher ones.
 */
const SHARES = {
  /**
   * Takes back a green summary, on which the pull could be merged. It is counted but never held, and
   * there is at most one for each green that had room.
   */
  withdrawal: Infinity,
  /** Comments, summary statuses, merges, and whatever has not been ranked. */
  result: 1,
  /** Takes back the green status of one project. */
  retraction: 0.9,
  /** The outcome of one project, which a comment has told already. */
  detail: 0.7,
  progress: 0.25,
};

export type Rank = keyof typeof SHARES;

/** The forge counts a request when it arrives, which is later than we do. */
const TRANSIT_MS = 5000;
/** Of the forge's limit on all requests, kept for the gate's reads and for results. */
const QUOTA_RESERVE = 0.1;

/** `writes` are times, oldest first. Zero if the write may go now. */
export function waitForWrite(
  writes: number[],
  limits: readonly WriteLimit[],
  rank: Rank,
  now: number,
): number {
  if (rank === 'withdrawal') return 0;
  const waits = limits.map(({ count, perMs }) => {
    const blocking = writes.at(-Math.max(1, Math.floor(count * SHARES[rank])));
    return blocking === undefined ? 0 : blocking + perMs + TRANSIT_MS - now;
  });
  return Math.max(0, ...waits);
}

export function waitForQuota(quota: Quota | null, rank: Rank, now: number): number {
  if (!quota || SHARES[rank] >= SHARES.retraction) return 0;
  return quota.remaining < quota.limit * QUOTA_RESERVE ? Math.max(0, quota.resetsAt - now) : 0;
}

/** Forgets the writes that no limit counts any more. */
export function withWrite(writes: number[], limits: readonly WriteLimit[], now: number): number[] {
  const longestMs = Math.max(...limits.map(({ perMs }) => perMs)) + TRANSIT_MS;
  return [...writes.filter((at) => at > now - longestMs), now].toSorted((a, b) => a - b);
}
