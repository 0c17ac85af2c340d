import { isDeepStrictEqual } from 'node:util';
import { In } from 'typeorm';
import { DEFAULT_WORKSPACE } from '#core/project';
import { mayHaveWritten } from '#core/states';
import type { AppliedPlan } from '#review/drift/applied-pulls';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { StateRename } from '../state/state.entities.js';
import type { DriftCheck } from './drift.entities.js';

/** What has to stand still from before a check reads the branch until it ends. */
export interface Standing {
  stateVersion: number;
  isApplying: boolean;
  isUnresolved: boolean;
  /** The plans with which open pulls may have written the project's state. */
  appliedPlanIds: string[];
}

type Checked = Pick<DriftCheck, 'projectKey' | 'repoId' | 'project'>;

export async function standingOf(tx: Transaction, checked: Checked): Promise<Standing> {
  const { projectKey } = checked;
  const names = [{ projectKey }, ...(await newNamesOf(tx, checked))];
  const plans = await tx
    .createQueryBuilder(Plan, 'plan')
    .select(['plan.id', 'plan.apply', 'plan.projectKey'])
    // A proposal that is no pull applies the default branch itself.
    .innerJoin(Proposal, 'p', "p.id = plan.proposalId AND p.state = 'open' AND p.number > 0")
    .where(names.map((name) => ({ ...name, status: 'spent' })))
    .getMany();
  const keys = new Set([projectKey, ...plans.map((plan) => plan.projectKey)]);
  const records = await tx.findBy(ProjectRecord, { key: In([...keys]) });
  return {
    stateVersion: records.find(({ key }) => key === projectKey)?.stateVersion ?? 0,
    isApplying: records.some(({ openRunId, unresolved }) => openRunId && !unresolved),
    isUnresolved: records.some(({ unresolved }) => unresolved),
    appliedPlanIds: plans
      .filter(({ apply }) => apply && mayHaveWritten(apply.outcome))
      .map(({ id }) => id),
  };
}

/** A pull that renames a managed project writes the same state under another name. */
async function newNamesOf(tx: Transaction, { repoId, project }: Checked) {
  if (project?.workspace !== DEFAULT_WORKSPACE) return [];
  const { dir: fromDir, workspace } = project;
  const renames = await tx.findBy(StateRename, { repoId, fromDir });
  return renames.map(({ proposalId, toDir: dir }) => ({ proposalId, dir, workspace }));
}

/** Whether the state was written, or a pull that had applied it ended, between two readings. */
export function hasMoved(
  before: Pick<Standing, 'stateVersion' | 'appliedPlanIds'>,
  now: Standing,
): boolean {
  return (
    now.isApplying ||
    now.stateVersion !== before.stateVersion ||
    !isDeepStrictEqual(new Set(now.appliedPlanIds), new Set(before.appliedPlanIds))
  );
}

export async function readApplied(tx: Transaction, planIds: string[]): Promise<AppliedPlan[]> {
  const plans = await tx.find(Plan, {
    select: { id: true, number: true, review: true },
    where: { id: In(planIds) },
  });
  return plans.flatMap(({ number, review }) => (review ? { pull: number, review } : []));
}
