import type { Acceptance } from '../command.js';
import {
  HAZARD_RULES,
  severityOf,
  type HazardRule,
  type HazardTally,
  type Severities,
} from '../hazard.js';
import type { ChangeCounts } from '../plan-review.js';

export type HazardBlocker =
  | {
      kind: 'hazard-not-accepted' | 'hazard-blocked';
      rule: HazardRule;
      count: number;
      addresses: string[];
    }
  | { kind: 'not-reviewed' };

export interface ReviewedPlan {
  counts: ChangeCounts | null;
  /** Null for a plan from a release that did not look for hazards. */
  hazards: HazardTally | null;
}

const NEED_A_DESTROY: readonly HazardRule[] = ['data-loss', 'destroy', 'rename', 'name-collision'];

export function findHazardBlockers(
  { hazards, counts }: ReviewedPlan,
  severities: Severities,
  accepted: readonly Acceptance[],
): HazardBlocker[] {
  const gating = HAZARD_RULES.filter((rule) =>
    ['accept', 'block'].includes(severityOf(rule, severities)),
  );
  if (hazards === null) {
    const couldBeFound = (rule: HazardRule) =>
      counts?.destroy !== 0 || !NEED_A_DESTROY.includes(rule);
    return gating.some(couldBeFound) ? [{ kind: 'not-reviewed' }] : [];
  }
  return gating.flatMap((rule): HazardBlocker[] => {
    const found = hazards[rule];
    if (!found) return [];
    if (severityOf(rule, severities) === 'block')
      return [{ kind: 'hazard-blocked', rule, ...found }];
    return accepted.includes(rule) ? [] : [{ kind: 'hazard-not-accepted', rule, ...found }];
  });
}
