/** What tells one state from another, and an older from a newer. */
export interface StateStamp {
  serial: number;
  lineage: string;
}

export type SuccessionBlocker =
  | { kind: 'other-lineage'; current: string; offered: string }
  | { kind: 'lower-serial'; current: number; offered: number };

/** Holds on every way into a managed state, the engines' own writes included. */
export function findSuccessionBlockers(
  current: StateStamp | null,
  offered: StateStamp,
): SuccessionBlocker[] {
  if (!current) return [];
  // Serials of two lineages cannot be compared.
  if (current.lineage !== offered.lineage)
    return [{ kind: 'other-lineage', current: current.lineage, offered: offered.lineage }];
  return offered.serial < current.serial
    ? [{ kind: 'lower-serial', current: current.serial, offered: offered.serial }]
    : [];
}

export interface StateWriteFacts {
  actor: { isAdmin: boolean; canWrite: boolean };
  /** Null to ask what would block any write. */
  request: {
    write:
      | { kind: 'move-in'; file: StateStamp }
      | { kind: 'restore'; version: number; lineage: string; encrypted: boolean };
    /** The version that the actor saw; 0 for none. */
    expectedVersion: number;
  } | null;
  current: (StateStamp & { version: number }) | null;
  /** As of the project's last apply, in whichever backend. */
  appliedLineage: string | null;
  isManaged: boolean;
  /** An apply that may still write. */
  openApply: { pullNumber: number; unresolved: boolean } | null;
  lock: { runId: string } | null;
  freeze: { by: string; reason: string } | null;
}

export type StateWriteBlocker =
  | SuccessionBlocker
  | { kind: 'not-admin' | 'not-a-writer' | 'not-managed' | 'already-current' | 'encrypted' }
  | { kind: 'same-serial'; serial: number }
  | { kind: 'apply-open'; pullNumber: number; unresolved: boolean }
  | { kind: 'state-locked'; runId: string }
  | { kind: 'frozen'; by: string; reason: string }
  | { kind: 'version-changed'; expected: number; current: number };

/** The one decision on a write to managed state that is no apply: it may if this returns nothing. */
export function findStateWriteBlockers(facts: StateWriteFacts): StateWriteBlocker[] {
  const { actor, openApply, lock, freeze } = facts;
  const blockers: StateWriteBlocker[] = [];
  if (!actor.isAdmin) blockers.push({ kind: 'not-admin' });
  if (!actor.canWrite) blockers.push({ kind: 'not-a-writer' });
  if (!facts.isManaged) blockers.push({ kind: 'not-managed' });
  if (openApply) blockers.push({ kind: 'apply-open', ...openApply });
  if (lock) blockers.push({ kind: 'state-locked', runId: lock.runId });
  if (freeze) blockers.push({ kind: 'frozen', by: freeze.by, reason: freeze.reason });
  return [...blockers, ...requestBlockers(facts)];
}

/** A restore goes forward too, so that the engines refuse every plan that was made before it. */
export function serialOfRestore(current: StateStamp): number {
  return current.serial + 1;
}

function requestBlockers({ request, current, appliedLineage }: StateWriteFacts) {
  if (!request) return [];
  const { write, expectedVersion: expected } = request;
  const version = current?.version ?? 0;
  const blockers: StateWriteBlocker[] =
    expected === version ? [] : [{ kind: 'version-changed', expected, current: version }];
  if (write.kind === 'restore') {
    if (write.version === version) blockers.push({ kind: 'already-current' });
    if (write.encrypted) blockers.push({ kind: 'encrypted' });
    const serial = current ? serialOfRestore(current) : 0;
    return [...blockers, ...findSuccessionBlockers(current, { lineage: write.lineage, serial })];
  }
  const { file } = write;
  // The engines would take a saved plan of the old content for one of the new.
  if (current?.lineage === file.lineage && current.serial === file.serial)
    blockers.push({ kind: 'same-serial', serial: file.serial });
  const applied = appliedLineage === null ? null : { lineage: appliedLineage, serial: 0 };
  return [...blockers, ...findSuccessionBlockers(current ?? applied, file)];
}
