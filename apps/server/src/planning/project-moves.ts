import { steersPlan } from '#core/comment/plan-args';
import { canonicalJson } from '#core/digest';
import { destroys } from '#core/gate/order';
import { findStaleness, type PlanBasis } from '#core/gate/staleness';
import { unresolvedCauseOf, type PlanCause } from '#core/states';
import type { Plan } from '../plans/plan.entity.js';
import type { PullProject } from '../proposals/pull-project.entity.js';

export interface Membership extends Pick<PullProject, 'requested' | 'applied'> {
  changed: boolean;
  directoryIsGone: boolean;
}

/** An applied project stays, so that a revert is applied too, until nothing is left of it. */
export function staysInPull({ changed, requested, applied, directoryIsGone }: Membership): boolean {
  if (applied === 'destroyed' && directoryIsGone) return false;
  return changed || requested || applied !== 'no';
}

/** Planning the same thing again, whoever does it, leaves it the choice of whoever was first. */
export function shaperOf(
  asked: { args: string[]; onlyRequested: boolean },
  previous: Pick<Plan, 'args' | 'shapedBy'> | null,
  actor: string,
): string | null {
  if (!steersPlan(asked.args) && !asked.onlyRequested) return null;
  const repeats = previous !== null && canonicalJson(previous.args) === canonicalJson(asked.args);
  return (repeats ? previous.shapedBy : null) ?? actor;
}

export interface ReplanFacts {
  plan: Pick<Plan, 'status' | 'voidedBy' | 'preview' | 'basis' | 'apply' | 'operation' | 'args'>;
  current: PlanBasis;
  waitsForLocks: boolean;
  unresolved: boolean;
}

/** Each cause acts once, because the new plan rests on the new facts. */
export function whyReplan({
  plan,
  current,
  waitsForLocks,
  unresolved,
}: ReplanFacts): PlanCause | null {
  // Someone stopped it on purpose, or has yet to check what a restore has forgotten.
  if (plan.voidedBy === 'unlocked' || plan.voidedBy === 'restored' || plan.status === 'cancelled')
    return null;
  if (plan.preview && !waitsForLocks) return 'lock';
  // An abandoned pull must not take its locks back whenever the base moves.
  if (plan.voidedBy === 'expired' && plan.status === 'ready') return null;

  const stale = new Set(findStaleness(plan.basis, current).map(({ kind }) => kind));
  if (stale.has('stale-base')) return 'base';
  if (plan.apply) {
    if (plan.apply.outcome === 'stale-state') return 'state';
    if (plan.operation && plan.apply.outcome === 'applied') return 'state';
    if (unresolvedCauseOf(plan.apply) && !unresolved) return 'resolved';
    // What it depended on is destroyed next, after which it could not even be planned.
    if (plan.apply.outcome === 'applied' && destroys(plan)) return null;
    return stale.has('stale-dependency') ? 'dependency' : null;
  }
  if (stale.has('stale-config')) return 'config';
  // Without the lock, the state may hold another pull's unmerged changes.
  if (plan.preview) return null;
  if (stale.has('stale-dependency')) return 'dependency';
  return stale.has('stale-state') ? 'state' : null;
}
