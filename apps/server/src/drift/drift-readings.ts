import type { Transaction } from '../database/database.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';

const STATES = ['clean', 'outside', 'unapplied', 'other', 'failed', 'unchecked'] as const;

function stateOf({ status, counts }: DriftCheck): (typeof STATES)[number] {
  if (status === 'clean' || status === 'failed') return status;
  if (!counts) return 'unchecked';
  if (counts.outside > 0) return 'outside';
  return counts.unapplied > 0 ? 'unapplied' : 'other';
}

/** Projects by the gravest thing that their latest check found. Empty while none has a schedule. */
export async function countProjectsByDrift(tx: Transaction) {
  const total = await tx.count(DriftWatch);
  if (total === 0) return [];
  const latest = await tx
    .createQueryBuilder(DriftCheck, 'c')
    .select(['c.id', 'c.status', 'c.counts'])
    .innerJoin(DriftWatch, 'w', 'c.id = w.latestId')
    .getMany();
  const states = latest.map(stateOf);
  return STATES.map((state) => ({
    state,
    count:
      states.filter((one) => one === state).length +
      (state === 'unchecked' ? total - latest.length : 0),
  }));
}
