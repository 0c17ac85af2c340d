import type { ApprovalRule } from '#config/settings';
import type { ApprovalPolicy, Approver, GivenApproval } from '#core/gate/approvals';
import type { Review } from '#forge/forge';
import type { Plan } from '../plans/plan.entity.js';
import type { Approval } from './approval.entities.js';
import { covers } from './approvals.js';

export function approvalPolicyOf(rule: ApprovalRule, plan: Plan | null): ApprovalPolicy {
  const destroys = (plan?.counts?.destroy ?? 0) > 0;
  return {
    required: destroys ? rule.onDestroy : rule.count,
    allowSelf: rule.allowSelf,
    teams: rule.teams,
    shapedBy: plan?.shapedBy ?? null,
  };
}

/** Everyone whose approval may count, or who should be told why it does not. */
export function usersWhoApproved(recorded: Approval[], reviews: Review[]): string[] {
  const reviewers = reviews
    .filter(({ verdict }) => verdict === 'approved')
    .map(({ author }) => author);
  return [...new Set([...recorded.map(({ user }) => user), ...reviewers])];
}

/** Joins what we recorded with the reviews as they stand now. A deleted review drops out. */
export function givenApprovals(
  plan: Plan,
  recorded: Approval[],
  reviews: Review[],
  approvers: ReadonlyMap<string, Approver>,
): GivenApproval[] {
  const given: GivenApproval[] = [];
  for (const review of reviews) {
    const approver = approvers.get(review.author);
    if (review.verdict !== 'approved' || !approver) continue;
    given.push({
      approver: { ...approver, canWrite: approver.canWrite && review.byWriter },
      coversPlan: recorded.some(
        (approval) => approval.reviewId === review.id && covers(approval, plan),
      ),
      atOtherCommit: review.commitSha !== plan.basis.headSha,
      standing: review.standing,
      accepts: [],
    });
  }
  for (const approval of recorded) {
    const approver = approvers.get(approval.user);
    if (approval.reviewId !== null || !approver) continue;
    given.push({
      approver,
      coversPlan: covers(approval, plan),
      standing: 'stands',
      accepts: approval.accepts,
    });
  }
  return given;
}
