import type { StateLocation } from '../run-gateway.js';

export interface StateHistory {
  /** Where the state was when this project was last applied here. */
  lastApplied: Pick<StateLocation, 'locationDigest' | 'lineage'> | null;
  /** Another project was last applied to the same location or lineage. */
  usedByAnother: boolean;
}

/** The managed state that a directory uses. */
export interface StateHome {
  key: string;
  /** Set until an approver has accepted that the state follows. */
  rename: { id: string; from: string } | null;
}

export type StateRisk =
  | { kind: 'state-throw-away' }
  | { kind: 'state-moved'; how: 'backend' | 'lineage' | 'shared' }
  | { kind: 'state-moved'; how: 'renamed'; from: string };

export function findStateRisk(planned: StateLocation, history: StateHistory): StateRisk | null {
  if (planned.throwAway) return { kind: 'state-throw-away' };
  if (planned.renamedFrom !== undefined)
    return { kind: 'state-moved', how: 'renamed', from: planned.renamedFrom };
  const { lastApplied } = history;
  if (history.usedByAnother) return { kind: 'state-moved', how: 'shared' };
  // Also under a name that was never applied, or to a backend that an earlier push failed to reach.
  if (planned.movesOut) return { kind: 'state-moved', how: 'backend' };
  if (!lastApplied) return null;
  if (lastApplied.locationDigest !== planned.locationDigest) {
    return { kind: 'state-moved', how: 'backend' };
  }
  if (lastApplied.lineage !== null && lastApplied.lineage !== planned.lineage) {
    return { kind: 'state-moved', how: 'lineage' };
  }
  return null;
}
