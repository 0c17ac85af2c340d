import { WorldCheck } from '../applying/world-check.entity.js';
import type { Transaction } from '../database/database.js';
import type { Plan } from '../plans/plan.entity.js';
import { worldText } from '../reports/text/world-text.js';
import type { Run } from '../runs/run.entity.js';

/**
 * A plan that `verify_before_apply` has stopped may be tried again, so its gate shows as open.
 * `runs` are the plan's, oldest first.
 */
export async function worldWarnings(tx: Transaction, plan: Plan, runs: Run[]): Promise<string[]> {
  const last = runs.findLast(({ phase }) => phase === 'apply');
  if (!last || plan.status !== 'ready' || plan.voidedBy !== null) return [];
  const verdict = (await tx.findOneBy(WorldCheck, { applyRunId: last.id }))?.verdict;
  return verdict && verdict.kind !== 'same'
    ? [`Its last apply was refused. ${worldText(verdict, 'Plan again.')}`]
    : [];
}
