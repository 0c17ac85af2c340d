import type { AttributeChange, PlanReview } from '#core/plan-review';
import type { SourceChanges } from '#core/source-changes';
import { awaitedValues } from './awaited-values.js';
import { changeGraph } from './change-graph.js';
import { changedOutputs, changedResources, countChanges } from './changes.js';
import { Configuration } from './configuration.js';
import { wholeDifference } from './differences.js';
import { findHazards } from './hazards/find-hazards.js';
import type { PlanJson, ResourceChangeJson } from './plan-json.js';
import { tidyPlanText } from './plan-text.js';
import { recordedDependencies } from './recorded-dependencies.js';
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
    ...(plan && reviewDependencies(plan, resources, redactor)),
    text: cut(tidyPlanText(redactor.redact(output)), ROOM_FOR_TEXT),
  };
}

function reviewDependencies(plan: PlanJson, resources: ResourceChangeJson[], redactor: Redactor) {
  const configuration = new Configuration(plan);
  const recorded = recordedDependencies(plan);
  return {
    graph: changeGraph(resources, configuration, recorded, redactor),
    awaited: awaitedValues(resources, configuration, recorded, redactor),
  };
}

function reviewOutputs(plan: PlanJson, redactor: Redactor): AttributeChange[] {
  const outputs = changedOutputs(plan);
  const maxLength = Math.min(ROOM.value, Math.floor(ROOM_FOR_OUTPUT_VALUES / 2 / outputs.length));
  return outputs.map(([name, change]) =>
    showDifference(wholeDifference(change, [name]), redactor, maxLength),
  );
}
