import { digestOf } from '../digest.js';
import type { PlanReview } from '../plan-review.js';

const MOST_NAMED = 10;

/** How long a passed check vouches for the world, while its apply waits for a worker. */
export const WORLD_CHECK_LIFETIME_MS = 60_000;

export type WorldBlocker =
  /** `addresses` is empty if the difference lies in nothing that a review shows. */
  | { kind: 'stale-world'; addresses: string[]; count: number }
  | { kind: 'world-unchecked'; output: string };

/** What a fresh plan said of the plan that is about to be applied. */
export type WorldVerdict = WorldBlocker | { kind: 'same' };

type Changes = Pick<PlanReview, 'resources' | 'outputs'>;

interface Planned {
  fingerprint: string | null;
  changes: Changes;
}

/** The fingerprints decide, as they cover sensitive values too. The reviews only explain. */
export function judgeWorld(approved: Planned, fresh: Planned): WorldVerdict {
  if (approved.fingerprint !== null && approved.fingerprint === fresh.fingerprint) {
    return { kind: 'same' };
  }
  const [before, after] = [digestsOf(approved.changes), digestsOf(fresh.changes)];
  const differing = [...new Set([...before.keys(), ...after.keys()])]
    .filter((address) => before.get(address) !== after.get(address))
    .toSorted();
  const addresses = differing.slice(0, MOST_NAMED);
  return { kind: 'stale-world', addresses, count: differing.length };
}

function digestsOf({ resources, outputs }: Changes): Map<string, string> {
  return new Map([
    ...resources.map((change) => [change.address, digestOf(change)] as const),
    ...outputs.map((change) => [`output.${change.path}`, digestOf(change)] as const),
  ]);
}

/** A verdict against the plan stands. One for it has to be recent. */
export function usableVerdict(
  check: { verdict: WorldVerdict | null; endedAt: number | null } | null,
  now: number,
): WorldVerdict | null {
  if (!check?.verdict) return null;
  const isRecent = now - (check.endedAt ?? -Infinity) <= WORLD_CHECK_LIFETIME_MS;
  return check.verdict.kind !== 'same' || isRecent ? check.verdict : null;
}
