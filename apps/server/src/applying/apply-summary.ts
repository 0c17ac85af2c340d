import { attributed, type Findings } from '#core/recovery';
import type { ApplyResult } from '#core/run-gateway';
import { mayHaveWritten, type ApplySummary } from '#core/states';
import { hasStartedAChange } from '#review/apply-output';
import type { Transaction } from '../database/database.js';
import { progressOf } from '../logs/apply-progress.js';
import { findManagedLock, recallLock } from '../planning/lock-sightings.js';
import { Plan } from '../plans/plan.entity.js';
import type { Run } from '../runs/run.entity.js';

/** A summary is quoted in refusals and their audit events. The run's progress has the whole list. */
const MOST_REMAINING = 50;

/** What is remembered of an apply: for one that went wrong, all that recovery starts from. */
export async function summarise(
  tx: Transaction,
  run: Run,
  plan: Plan,
  result: ApplyResult,
): Promise<ApplySummary> {
  const { outcome, completed, stateRescued, tainted, unrecorded, backendSerial } = result;
  const stateLock = await lockAfter(tx, run, plan, result);
  const isHalfDone = outcome !== 'applied' && mayHaveWritten(outcome) && !plan.operation;
  return {
    outcome,
    completed,
    stateRescued,
    ...(stateLock !== undefined && { stateLock }),
    ...(tainted && { tainted }),
    ...(unrecorded && { unrecorded }),
    ...(backendSerial !== undefined && { backendSerial }),
    ...(isHalfDone && { remaining: await remainingOf(tx, plan, result) }),
  };
}

async function lockAfter(
  tx: Transaction,
  run: Run,
  plan: Plan,
  { outcome, output, stateLock }: ApplyResult,
): Promise<Findings['stateLock']> {
  if (stateLock === undefined && outcome !== 'unknown') return undefined;
  if (plan.managedState) {
    const lock = await findManagedLock(tx, plan);
    if (lock?.run?.id !== run.id) return lock?.holder ?? null;
    return { ...lock.holder, leftBy: { runId: run.id, certain: true } };
  }
  if (!stateLock) return stateLock;
  // An engine that had begun a change had the lock.
  if (outcome === 'unknown' && hasStartedAChange(output))
    return { ...stateLock, leftBy: { runId: run.id, certain: false } };
  return attributed(stateLock, await recallLock(tx, plan));
}

async function remainingOf(tx: Transaction, { id }: Plan, result: ApplyResult) {
  const { review } = await tx.findOneOrFail(Plan, {
    where: { id },
    select: { id: true, review: true },
  });
  const planned = (review?.resources ?? []).filter(({ action }) => action !== 'read');
  const left = progressOf(planned, [], result).filter(({ status }) => status !== 'done');
  return {
    count: left.length,
    first: left.slice(0, MOST_REMAINING).map(({ address, action }) => ({ address, action })),
  };
}
