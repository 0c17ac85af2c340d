import { In } from 'typeorm';
import type { GateFacts } from '#core/gate/gate';
import { destroys, findGroupBlockers, waitsFor, type OrderBlocker } from '#core/gate/order';
import { matchesSelector, type ProjectRef } from '#core/project';
import type { Transaction } from '../database/database.js';
import type { Survey } from '../planning/survey.js';
import { isSettled } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import type { Member } from '../proposals/proposals.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';

const WAITS = new Set(['dependency-pending', 'dependant-pending']);

/** The projects of the pull that have to be applied before this one, and are not. */
export function findPredecessors(
  survey: Survey,
  members: Member[],
  own: { project: ProjectRef; plan: Plan | null },
) {
  const placed = survey.placement.of(own.project, own.plan);
  if (!placed.destroys && placed.upstream.size === 0) return [];
  return members
    .filter(({ plan }) => !isSettled(plan))
    .map(({ project, plan }) => ({ plan, placed: survey.placement.of(project, plan) }))
    .filter((other) => waitsFor(placed, other.placed));
}

interface Question {
  survey: Survey;
  members: () => Promise<Member[]>;
  plan: Plan;
  request: GateFacts['request'];
}

/** What keeps a plan from being next in its pull. */
export async function findTurn(tx: Transaction, question: Question) {
  const {
    survey,
    plan,
    request: { ahead = [], batchId },
  } = question;
  // Most projects stand in no order, and a pull may have hundreds.
  const isUnordered = !destroys(plan) && survey.placement.of(plan, plan).upstream.size === 0;
  const groups = batchId === undefined ? [] : await findEarlierGroups(tx, question, batchId);
  if (isUnordered) return { pendingDependencies: [], outOfTurn: groups };
  const before = findPredecessors(survey, await question.members(), { project: plan, plan });
  if (!destroys(plan))
    return { pendingDependencies: before.map(({ placed }) => placed.name), outOfTurn: groups };
  // Applying a dependant does not outdate this plan, so one command can do both. The claim checks again.
  const dependants = before
    .filter((other) => !ahead.includes(other.plan?.id ?? ''))
    .map(({ placed }): OrderBlocker => ({ kind: 'dependant-pending', project: placed.name }));
  return { pendingDependencies: [], outOfTurn: [...dependants, ...groups] };
}

/** At a claim: what the same command has left undone in earlier execution order groups. */
async function findEarlierGroups(
  tx: Transaction,
  { survey, members, plan }: Question,
  batchId: string,
): Promise<OrderBlocker[]> {
  const { refusals } = await tx.findOneByOrFail(Batch, { id: batchId });
  const { abortOnExecutionOrderFail } = survey.found.checkout;
  if (refusals.length === 0 && !abortOnExecutionOrderFail) return [];
  const runs = await tx.findBy(Run, { batchId, status: In(['finished', 'lost', 'withdrawn']) });
  const ended = new Set(runs.map(({ planId }) => planId));
  const left = (await members()).flatMap((member) => {
    const refusal = refusals.find(({ project }) =>
      matchesSelector(member.project, { exactly: project }),
    );
    const failed = ended.has(member.plan?.id ?? '') && member.plan?.apply?.outcome !== 'applied';
    if (!refusal && !failed) return [];
    const waiting = refusal?.blockers.some(({ kind }) => WAITS.has(kind)) ?? false;
    return { placed: survey.placement.of(member.project, member.plan), waiting };
  });
  return findGroupBlockers(survey.placement.of(plan, plan), left, abortOnExecutionOrderFail);
}
