import type { AttributeChange, PlanReview } from '#core/plan-review';
import type { SourceChanges } from '#core/source-changes';
import { findHazards } from './hazards/find-hazards.js';
import { changedOutputs, changedResources, countChanges } from './changes.js';
import { wholeDifference } from './differences.js';
import type { PlanJson } from './plan-json.js';
import { tidyPlanText } from './plan-text.js';
import type { Redactor } from './redactor.js';
import { reviewResources, ROOM } from './review-resources.js';
import { cut, showDifference } from './show-difference.js';

const ROOM_FOR_OUTPUT_VALUES = 1_000_000;
const ROOM_FOR_TEXT = 17_000_000;

/** `plan` is null for a workflow that saved none. `redactor` must already know the plan's secrets. */
export function reviewPlan(
  plan: PlanJson | null,
  output: string,
  redactor: Redactor,
  source: SourceChanges | null = null,
): PlanReview {
  const resources = plan ? changedResources(plan) : [];
  return {
    counts: countChanges(resources),
    resources: reviewResources(resources, redactor),
    outputs: plan ? reviewOutputs(plan, redactor) : [],
    findings: findHazards(plan, source, redactor),
    text: cut(tidyPlanText(redactor.redact(output)), ROOM_FOR_TEXT),
  };
}

function reviewOutputs(plan: PlanJson, redactor: Redactor): AttributeChange[] {
  const outputs = changedOutputs(plan);
  const maxLength = Math.min(ROOM.value, Math.floor(ROOM_FOR_OUTPUT_VALUES / 2 / outputs.length));
  return outputs.map(([name, change]) =>
    showDifference(wholeDifference(change, [name]), redactor, maxLength),
  );
}
