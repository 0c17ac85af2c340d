import { UserError } from '#core/errors';
import type { PlanJson } from '#review/plan-json';

/** A workflow that drops `-destroy` would show a deleted project's resources as unchanged. */
export function assertDestroysAll(plan: PlanJson | null): void {
  const keeps = plan?.resource_changes.some(
    ({ mode, change }) =>
      mode === 'managed' &&
      change.actions.some((action) => action !== 'delete' && action !== 'forget'),
  );
  if (plan && !keeps) return;
  throw new UserError(
    'The pull deletes this directory, but its workflow made no destroy plan. Pass $COMMENT_ARGS to ' +
      'the engine in the plan stage, or abandon the state.',
  );
}
