import { isMoveOut, stateOperationOf, type StateOperation } from '#core/operation';
import { mayHaveWritten } from '#core/states';
import type { Origin } from '../audit/audit-event.js';
import type { Plan } from '../plans/plan.entity.js';

type Previous = Pick<Plan, 'operation' | 'shapedBy' | 'status' | 'apply'>;

/**
 * The operation that a new plan stands for. One that was outdated before it could run is previewed
 * again, and stays the choice of whoever asked for it. Anyone's `plan` drops it.
 */
export function operationOfNewPlan(
  asked: StateOperation | undefined,
  previous: Previous | null,
  origin: Origin,
): Pick<Plan, 'operation' | 'shapedBy'> | null {
  if (asked) return { operation: asked, shapedBy: origin.actor };
  const operation = previous && stateOperationOf(previous.operation);
  if (!operation || origin.source !== 'system' || previous.status === 'failed') return null;
  // The new plan's run proposes it again, with the version that is then current.
  if (isMoveOut(operation)) return null;
  const hasRun = previous.apply !== null && mayHaveWritten(previous.apply.outcome);
  return hasRun ? null : { operation, shapedBy: previous.shapedBy };
}
