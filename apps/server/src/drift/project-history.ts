import { In } from 'typeorm';
import { mayHaveWritten } from '#core/states';
import type { AppliedPlan } from '#review/drift/applied-pulls';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';

/** What has to stand still from before a check reads the branch until it ends. */
export interface Standing {
  stateVersion: number;
  isApplying: boolean;
  isUnresolved: boolean;
  /** The plans with which open pulls may have written the project's state. */
  appliedPlanIds: string[];
}

export async function standingOf(tx: Transaction, projectKey: string): Promise<Standing> {
  const record = await tx.findOneBy(ProjectRecord, { key: projectKey });
  const plans = await tx
    .createQueryBuilder(Plan, 'plan')
    .select(['plan.id', 'plan.apply'])
    // A proposal that is no pull applies the default branch itself.
    .innerJoin(Proposal, 'p', "p.id = plan.proposalId AND p.state = 'open' AND p.number > 0")
    .where({ projectKey, status: 'spent' })
    .getMany();
  return {
    stateVersion: record?.stateVersion ?? 0,
    isApplying: Boolean(record?.openRunId && !record.unresolved),
    isUnresolved: Boolean(record?.unresolved),
    appliedPlanIds: plans
      .filter(({ apply }) => apply && mayHaveWritten(apply.outcome))
      .map(({ id }) => id),
  };
}

export async function readApplied(tx: Transaction, planIds: string[]): Promise<AppliedPlan[]> {
  const plans = await tx.find(Plan, {
    select: { id: true, number: true, review: true },
    where: { id: In(planIds) },
  });
  return plans.flatMap(({ number, review }) => (review ? { pull: number, review } : []));
}
