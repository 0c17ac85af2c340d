import { IsSet } from '../database/is-set.js';

/** What is kept of a merge for as long as it awaits its apply. */
export interface AwaitedMerge {
  version: 1;
  /** The tip of the base just before the merge. Null if it could not be found. */
  beforeSha: string | null;
  /** Lower was merged earlier. */
  position: number;
  by: string | null;
  /** By the forge's clock. */
  at: number;
  /** The fingerprints that the pull showed when it was merged. */
  shown: string[];
  /** The plans whose apply was asked for without a command. Each gets one try. */
  tried: string[];
  /** The projects that only a command applies: they were flagged, or their apply was called off. */
  byCommand: string[];
  /** Something was found to be left, and if that was not meant, the pull was flagged. */
  noticed: boolean;
}

/** Whether it may have plans and locks. */
export function isLive(proposal: { state: string; awaited?: AwaitedMerge | null }): boolean {
  return proposal.state === 'open' || Boolean(proposal.awaited);
}

/** `isLive` as the alternatives of a query. */
export function whereLive<Also extends object>(also: Also) {
  return [
    { ...also, state: 'open' as const },
    { ...also, awaited: IsSet() },
  ];
}
