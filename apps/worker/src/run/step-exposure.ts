import type { PolicyStep, Step } from '#core/workflow';
import type { Exposure } from '#review/live-filter';

export const HIDDEN_OUTPUT = "This step's output is hidden by the workflow.";
export const FILTERED_LATER = "(The workflow filters this step's output. It follows at the end.)";

/** Which sensitive values a stage knows as it starts: none, its plan's, or all that it will meet. */
export type Foreknowledge = 'none' | 'plan' | 'all';

export function isHidden(step: Step | PolicyStep): boolean {
  return step.kind === 'run' && step.output === 'hide';
}

export function exposureOf(step: Step, laterSteps: Step[], known: Foreknowledge): Exposure {
  if (isHidden(step)) return 'nothing';
  // A match can span lines, so no part is safe before the whole is known.
  if (step.kind === 'run' && step.filters?.some((one) => one !== 'strip_refreshing'))
    return 'nothing';
  if (step.kind === 'init') return 'init';
  if (known === 'none') return 'keyless-progress';
  // A variable's value becomes a known secret only when its step has ended.
  const awaitsVariable = [step, ...laterSteps].some(
    (one) => 'name' in one || one.kind === 'multienv',
  );
  return known === 'all' && !awaitsVariable ? 'everything' : 'progress';
}
