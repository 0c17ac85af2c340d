import type { Transaction } from '../database/database.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';

/**
 * The projects whose findings are older than the end of a fix, which may have found them gone.
 * One that was applied is left out, since any apply leads to a new check.
 */
export async function listOutdatedByFixes(tx: Transaction, limit: number): Promise<string[]> {
  const watches = await tx
    .createQueryBuilder(DriftWatch, 'w')
    .innerJoin(DriftCheck, 'c', "c.id = w.latestId AND c.status = 'differs'")
    .where('w.pendingId IS NULL')
    .andWhere(
      `EXISTS (SELECT 1 FROM drift_fixes f WHERE f."projectKey" = w."projectKey"
        AND f.ending <> 'applied' AND f."endedAt" > c."createdAt")`,
    )
    .limit(limit)
    .getMany();
  return watches.map(({ projectKey }) => projectKey);
}
