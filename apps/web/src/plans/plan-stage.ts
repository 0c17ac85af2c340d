import type { Plan } from '../api/types';

/** Whether it can still be approved, and perhaps applied. */
export function isOpen(plan: Plan): boolean {
  return plan.status === 'ready' && !plan.voidedBy;
}

export function isRunning({ status, voidedBy, applyOutcome }: Plan): boolean {
  return status === 'spent' ? applyOutcome === null : status === 'planning' && !voidedBy;
}

/** Whether it is about to change without anybody's doing. */
export function isSettling(plan: Plan): boolean {
  return isRunning(plan) || (isOpen(plan) && !plan.published);
}

export function successorOf({ id, currentPlanId }: Plan): string | null {
  return currentPlanId === id ? null : currentPlanId;
}

export function lastRunId(plan: Plan, phase: 'plan' | 'apply'): string | undefined {
  return plan.runs.findLast((run) => run.phase === phase)?.id;
}
