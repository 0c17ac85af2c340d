import type { PlanReview } from '#core/plan-review';
import { actionOf, changedResources, countChanges } from './changes.js';
import type { PlanJson } from './plan-json.js';
import { tidyPlanText } from './plan-text.js';
import type { Redactor } from './redactor.js';

/** `plan` is null for a workflow that saved none. `redactor` must already know the plan's secrets. */
export function reviewPlan(plan: PlanJson | null, output: string, redactor: Redactor): PlanReview {
  const resources = plan ? changedResources(plan) : [];
  return {
    counts: countChanges(resources),
    resources: resources.map((resource) => ({
      address: redactor.redact(resource.address),
      action: actionOf(resource) ?? 'unknown',
    })),
    text: tidyPlanText(redactor.redact(output)),
  };
}
