import type { ProjectChoices } from '#config/overrides';
import { isPartialPlan, steersPlan } from '#core/comment/plan-args';
import { canonicalJson } from '#core/digest';
import { wordsOfExtraArgs } from '#core/extra-args';
import { findHazardBlockers } from '#core/gate/hazards';
import type { Severities } from '#core/hazard';
import type { AuditSubject } from '../audit/audit-event.js';
import { projectSubject } from '../audit/subjects.js';
import type { Sealed } from '../vault/vault.js';
import type { Plan } from './plan.entity.js';

const PARTIAL_FLAG = /^--?((target|exclude)(-file)?(=|$)|refresh-only(=true)?$)/;

/** It is still the plan that people see, even if it has expired. */
export function stands(plan: Plan): boolean {
  return plan.voidedBy === null || plan.voidedBy === 'expired';
}

export function isOpenToApproval(plan: Plan | null): plan is Plan & { commentId: number } {
  return plan?.status === 'ready' && plan.commentId !== null && stands(plan);
}

/** No apply will meet the gate, but a merge would let its hazards in: later pulls do not show them. */
export function isUnchangedWithGatedHazard(plan: Plan | null, severities: Severities): boolean {
  if (plan?.status !== 'no-changes' || plan.hazards === null || !stands(plan)) return false;
  return findHazardBlockers(plan, severities, []).length > 0;
}

function plansOnlyAPart({ workflow }: ProjectChoices): boolean {
  const items = workflow?.stages?.plan.flatMap((step) =>
    step.kind === 'plan' ? step.extraArgs : [],
  );
  return wordsOfExtraArgs(items ?? []).some((word) => PARTIAL_FLAG.test(word));
}

/** The pull's own workflow brings in `-target` or the like. One on the base defines the project. */
export function isNarrowedByPull({ overrides }: Pick<Plan, 'overrides'>): boolean {
  if (!overrides || overrides.base.length === 0) return false;
  return plansOnlyAPart(overrides.head) && !overrides.base.some(plansOnlyAPart);
}

/** The infrastructure is as this plan's code describes it. */
export function isSettled(plan: Plan | null): boolean {
  if (!plan || !stands(plan) || plan.preview || isPartialPlan(plan.args)) return false;
  if (plan.operation || isNarrowedByPull(plan)) return false;
  if (plan.removal) return plan.status === 'no-changes' || plan.apply?.outcome === 'applied';
  if (plan.mocked?.length) return false;
  // Nobody approves a plan without changes, so its arguments must not be what hid them.
  return plan.status === 'no-changes' ? !steersPlan(plan.args) : plan.apply?.outcome === 'applied';
}

export function wantsLock(plan: Plan): boolean {
  if (plan.status === 'cancelled') return false;
  // A preview may fail or expire only because it has to wait, so it keeps its place.
  if (plan.preview) return stands(plan);
  return plan.voidedBy === null && plan.status !== 'failed';
}

export function bundleOf(plan: Plan): Sealed {
  const { id, repoId, number, dir, workspace, name, commitSha } = plan;
  const context = canonicalJson({ plan: id, repoId, number, dir, workspace, name, commitSha });
  return { id: `bundle-${id}`, context };
}

export function planSubject(plan: Plan, runId?: string): AuditSubject {
  return { ...projectSubject(plan, plan), commit: plan.basis.headSha, plan: plan.id, run: runId };
}
