import {
  ruleOf,
  type Policies,
  type PolicyResult,
  type PolicyRule,
  type PolicyStanding,
} from '../policy.js';
import { sameUser } from '../same-user.js';
import { whyIneligible, type Approver, type Discount } from './approvals.js';

export type PolicyBlocker =
  | { kind: 'policy-failed'; set: string; approvers: string[]; required: number }
  | { kind: 'policy-error'; set: string }
  | { kind: 'policies-not-checked' };

export type PolicyDiscount = Discount | 'not-an-owner';

export interface CheckedPlan {
  fingerprint: string | null;
  policies: PolicyResult[] | null;
}

/** One that has not ended. */
export interface GivenPolicyApproval {
  user: string;
  fingerprint: string;
  /** What the owner had before them. */
  result: PolicyResult;
}

/** `person.inTeam` is about the rule's teams. */
export function isOwner(person: Pick<Approver, 'user' | 'inTeam'>, rule: PolicyRule): boolean {
  const isNamed = rule.users.some((user) => sameUser(user, person.user));
  return isNamed || (rule.teams.length > 0 && person.inTeam);
}

export function whyNoPolicyApprover(
  person: Approver,
  rule: PolicyRule,
  shapedBy: string | null,
): PolicyDiscount | null {
  if (!isOwner(person, rule)) return 'not-an-owner';
  const policy = { required: 1, allowSelf: !rule.preventSelfApprove, teams: [], shapedBy };
  return whyIneligible({ ...person, inTeam: true }, policy);
}

function covers(
  approval: GivenPolicyApproval,
  plan: CheckedPlan,
  result: PolicyResult,
  { stickyItems }: PolicyRule,
): boolean {
  if (approval.result.set !== result.set) return false;
  if (approval.fingerprint === plan.fingerprint && approval.result.output === result.output) {
    return true;
  }
  // A failure that was cut or redacted, or that the pattern does not match, may be one that nobody has seen.
  if (!stickyItems || result.cut) return false;
  const items = stickyItems(result.output);
  const approved = new Set(stickyItems(approval.result.output));
  return items.length > 0 && items.every((item) => approved.has(item));
}

/** Null if the plan lacks a result for one of the sets. */
export function standingsOf(
  plan: CheckedPlan,
  policies: Policies,
  given: readonly GivenPolicyApproval[],
  mayApprove: (user: string, rule: PolicyRule) => boolean,
): PolicyStanding[] | null {
  const results = plan.policies;
  if (!results || policies.sets.some(({ name }) => !results.some(({ set }) => set === name))) {
    return null;
  }
  return results.map((result) => {
    const rule = ruleOf(policies, result.set);
    const approvers = (result.outcome === 'failed' ? given : [])
      .filter((approval) => covers(approval, plan, result, rule) && mayApprove(approval.user, rule))
      .map(({ user }) => user)
      .filter((user, index, all) => all.findIndex((other) => sameUser(user, other)) === index);
    return { ...result, approvers, required: rule.approveCount };
  });
}

export function findPolicyBlockers(standings: readonly PolicyStanding[] | null): PolicyBlocker[] {
  if (standings === null) return [{ kind: 'policies-not-checked' }];
  return standings.flatMap(({ set, outcome, approvers, required }): PolicyBlocker[] => {
    if (outcome === 'passed') return [];
    if (outcome === 'error') return [{ kind: 'policy-error', set }];
    return approvers.length < required ? [{ kind: 'policy-failed', set, approvers, required }] : [];
  });
}
