import { indexKey } from '../audit/index-row.js';
import { AuditIndexRow } from '../audit/audit-index.entity.js';
import type { Transaction } from '../database/database.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Run } from '../runs/run.entity.js';

// What retention may remove. `cutoff` is the present less the retention period.

/** The applies that are running or unresolved. */
const OPEN_APPLIES = 'SELECT "openRunId" FROM projects WHERE "openRunId" IS NOT NULL';

export async function listRunsWithOldLogs(
  tx: Transaction,
  cutoff: number,
  limit: number,
): Promise<string[]> {
  const runs = await tx
    .createQueryBuilder(Run, 'run')
    .select('run.id')
    .innerJoin(
      Proposal,
      'pull',
      "pull.id = run.proposalId AND pull.state <> 'open' AND pull.awaited IS NULL",
    )
    .where('run.logRemovedAt IS NULL AND run.endedAt <= :cutoff', { cutoff })
    // The plan's run too, as it tells what an unresolved apply set out to do.
    .andWhere(`run.planId NOT IN (SELECT a."planId" FROM runs a WHERE a.id IN (${OPEN_APPLIES}))`)
    .limit(limit)
    .getMany();
  return runs.map(({ id }) => id);
}

/** Closed pulls that still have records, none of them recent or in use. */
function quietPulls(tx: Transaction, cutoff: number) {
  return tx
    .createQueryBuilder(Proposal, 'pull')
    .where(`pull.state <> 'open' AND pull.awaited IS NULL`)
    .andWhere('EXISTS (SELECT 1 FROM batches b WHERE b."proposalId" = pull.id)')
    .andWhere(
      `NOT EXISTS (SELECT 1 FROM runs r WHERE r."proposalId" = pull.id
         AND (r."endedAt" IS NULL OR r."endedAt" > :cutoff OR r.id IN (${OPEN_APPLIES})))`,
      { cutoff },
    )
    .andWhere('NOT EXISTS (SELECT 1 FROM outbox o WHERE o.lane = pull.id)')
    .andWhere('pull.id NOT IN (SELECT "proposalId" FROM locks)');
}

/** One page of those that `hasExpired` may hold for. */
export function listQuietPulls(
  tx: Transaction,
  cutoff: number,
  page: { after: string; limit: number },
): Promise<Proposal[]> {
  return quietPulls(tx, cutoff)
    .andWhere('pull.id > :after', { after: page.after })
    .orderBy('pull.id')
    .limit(page.limit)
    .getMany();
}

/** The period counts from the pull's last audit event: its close, or something later. */
export async function hasExpired(tx: Transaction, pull: Proposal, cutoff: number) {
  const last = await tx.findOne(AuditIndexRow, {
    where: { repo: indexKey(pull.repoId), pull: pull.number },
    order: { seq: 'DESC' },
  });
  if (last && last.at > cutoff) return false;
  return quietPulls(tx, cutoff).andWhere({ id: pull.id }).getExists();
}
