export interface MergeFacts {
  /** The pull is open, at the head and on the base that were applied. */
  isAsApplied: boolean;
  hasStopLabel: boolean;
  /** As the apply status has it. */
  isAllApplied: boolean;
  isFrozen: boolean;
  /** What the forge's own rules hold against it. A bot that may bypass them must not. */
  obstacles: string[];
}

export type MergeBlocker =
  | { kind: 'pull-changed' | 'stop-label' | 'not-all-applied' | 'frozen' }
  | { kind: 'obstacle' | 'forge-refused'; text: string };

export function findMergeBlockers(facts: MergeFacts): MergeBlocker[] {
  const blockers: MergeBlocker[] = [];
  if (!facts.isAsApplied) blockers.push({ kind: 'pull-changed' });
  if (facts.hasStopLabel) blockers.push({ kind: 'stop-label' });
  if (!facts.isAllApplied) blockers.push({ kind: 'not-all-applied' });
  if (facts.isFrozen) blockers.push({ kind: 'frozen' });
  return [...blockers, ...facts.obstacles.map((text) => ({ kind: 'obstacle' as const, text }))];
}

/** Forges take some seconds to notice a new status, and refuse until they have. */
export function mayPassSoon(blockers: MergeBlocker[]): boolean {
  return blockers.every((blocker) => 'text' in blocker);
}
