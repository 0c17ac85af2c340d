import type { ApplyWhen } from '#config/settings';
import type { Blocker } from '#core/gate/blocker';
import type { ApplyTrigger } from '#core/notice';
import { isDriftFix } from '../common/pull-address.js';
import { isSettled } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import type { AwaitedMerge } from '../proposals/awaited-merge.js';

/** A drift fix is of code that is merged already. */
export function isAfterMerge(
  pull: { number: number },
  settings: { applyWhen: ApplyWhen },
): boolean {
  return settings.applyWhen === 'after_merge' && !isDriftFix(pull);
}

/** Repairs, and the workspace without which there is no plan, bring in nothing of the pull's. */
export function carriesThePull(plan: Pick<Plan, 'operation'> | null): boolean {
  return !plan?.operation || ['import', 'state-rm'].includes(plan.operation.kind);
}

/** Its apply would leave nothing of its project to do. */
export function isWhole(plan: Plan): boolean {
  const apply = { outcome: 'applied' as const, completed: [], stateRescued: false };
  return isSettled(Object.assign(structuredClone(plan), { preview: false, mocked: null, apply }));
}

/** The merge itself ends these, or the applies that follow it wait for them to end. */
const NO_BAR_TO_MERGING = new Set<Blocker['kind']>([
  'applies-after-merge',
  'not-mergeable',
  'frozen',
  'dependency-pending',
  'dependant-pending',
]);
const UNTIL_ITS_TURN = new Set<Blocker['kind']>(['plan-failed', 'mock-outputs']);

/** `comesLater`: it depends on a project that is applied after the merge, and may have no plan until then. */
export function lacksOnlyTheMerge(blockers: Blocker[], comesLater: boolean): boolean {
  return blockers.every(
    ({ kind }) => NO_BAR_TO_MERGING.has(kind) || (comesLater && UNTIL_ITS_TURN.has(kind)),
  );
}

export interface TriggerFacts {
  plan: Plan;
  afterMerge: boolean;
  /** Null before the merge. */
  awaited: Pick<AwaitedMerge, 'shown' | 'byCommand'> | null;
  /** Someone approves it before the gate passes. */
  isApproved: boolean;
}

/** A merge asks for what the pull showed, or for a plain plan that someone has approved since. */
export function triggerOf({ plan, afterMerge, awaited, isApproved }: TriggerFacts): ApplyTrigger {
  if (!afterMerge || !carriesThePull(plan)) return 'command';
  if (!awaited) return 'merge';
  if (!isWhole(plan) || awaited.byCommand.includes(plan.projectKey)) return 'command';
  const wasShown = awaited.shown.includes(plan.fingerprint ?? '');
  return wasShown || (isApproved && plan.shapedBy === null) ? 'gate' : 'command';
}

/**
 * The merged commit, unless a later one was applied to one of its projects, which that would undo.
 * `line` leads from the merged commit to the tip of the branch.
 */
export function commitToPlan(line: string[], applied: ReadonlySet<string>): string | undefined {
  return line.findLast((sha) => applied.has(sha)) ?? line[0];
}
