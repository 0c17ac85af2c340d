import { UserError } from '#core/errors';
import type { PlanResult } from '#core/run-gateway';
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

/** In place of the offer to create a workspace. */
export function withoutState(offer: PlanResult): PlanResult {
  if (!('review' in offer)) return offer;
  const { createsWorkspace: _offered, ...rest } = offer;
  return { ...rest, outcome: 'no-changes', review: { ...rest.review, text: '' } };
}
