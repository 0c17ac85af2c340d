import type { Acceptance } from '#core/command';
import type { ApprovalPolicy } from '#core/gate/approvals';
import { findHazardBlockers, type ReviewedPlan } from '#core/gate/hazards';
import type { Severities } from '#core/hazard';

export interface WaitingFacts {
  user: string;
  author: string;
  /** Of this plan, as far as our records show without asking the forge. */
  approvals: { user: string; accepts: Acceptance[] }[];
  policy: ApprovalPolicy;
  plan: ReviewedPlan & { preview: boolean };
  severities: Severities;
  policiesObject: boolean;
}

/** What a published plan with changes wants of someone who has write access. */
export function whatItWants(facts: WaitingFacts): 'to-approve' | 'to-apply' | null {
  const { user, author, policy, plan } = facts;
  const counts = (name: string) =>
    policy.allowSelf || (name !== author && name !== policy.shapedBy) || policy.required === 0;
  const approvals = facts.approvals.filter((approval) => counts(approval.user));
  const approvers = new Set(approvals.map((approval) => approval.user));
  const hazards = findHazardBlockers(
    plan,
    facts.severities,
    approvals.flatMap(({ accepts }) => accepts),
  );
  if (hazards.some(({ kind }) => kind === 'hazard-blocked')) return null;
  if (hazards.some(({ kind }) => kind === 'hazard-not-accepted'))
    return counts(user) ? 'to-approve' : null;
  if (approvers.size < policy.required)
    return counts(user) && !approvers.has(user) ? 'to-approve' : null;
  if (plan.preview || facts.policiesObject) return null;
  return user === author || approvers.has(user) ? 'to-apply' : null;
}
