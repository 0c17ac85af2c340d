import { In } from 'typeorm';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';

/** An apply may have mended what the check found, or have spoiled the check. */
const APPLIED_SINCE = `c.status = 'inconclusive' OR
  (c.status <> 'clean' AND c.commitSha IS NOT NULL AND c.stateVersion <> p.stateVersion)`;

/** A fix may have found the drift gone. One that was applied counts as any apply does. */
const FIX_ENDED_SINCE = `c.status = 'differs' AND EXISTS (
  SELECT 1 FROM drift_fixes f WHERE f."projectKey" = w."projectKey"
    AND f.ending <> 'applied' AND f."endedAt" > c."createdAt")`;

/** The projects whose latest check should not stand until their next scheduled one. */
export async function listOutdated(tx: Transaction, limit: number): Promise<string[]> {
  const overtaken = await latestChecks(tx)
    .leftJoin(ProjectRecord, 'p', 'p.key = w.projectKey')
    .andWhere(`((${APPLIED_SINCE}) OR (${FIX_ENDED_SINCE}))`)
    .limit(limit)
    .getMany();
  const checks = [...overtaken, ...(await blamingEndedPulls(tx))];
  return checks.slice(0, limit).map(({ projectKey }) => projectKey);
}

/** After a merge such a finding is gone, and after a close it is drift that people should hear of. */
async function blamingEndedPulls(tx: Transaction): Promise<DriftCheck[]> {
  const differing = await latestChecks(tx)
    .addSelect(['c.counts', 'c.setup'])
    .andWhere("c.status = 'differs'")
    .getMany();
  const blaming = differing.filter(({ counts }) => counts?.openPull);
  if (blaming.length === 0) return [];
  const plans = await tx
    .createQueryBuilder(Plan, 'plan')
    .select('plan.id')
    .innerJoin(Proposal, 'p', "p.id = plan.proposalId AND p.state = 'open'")
    .where({ id: In(blaming.flatMap(({ setup }) => setup?.appliedPlanIds ?? [])) })
    .getMany();
  const open = new Set(plans.map(({ id }) => id));
  return blaming.filter(({ setup }) => setup?.appliedPlanIds.some((id) => !open.has(id)));
}

function latestChecks(tx: Transaction) {
  return tx
    .createQueryBuilder(DriftCheck, 'c')
    .select(['c.id', 'c.projectKey'])
    .innerJoin(DriftWatch, 'w', 'c.id = w.latestId')
    .where('w.pendingId IS NULL');
}
