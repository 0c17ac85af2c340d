import type { ApprovalPolicy } from '#core/gate/approvals';

export interface WaitingFacts {
  user: string;
  author: string;
  /** Those who have approved this plan, as far as our records show without asking the forge. */
  approvers: string[];
  policy: ApprovalPolicy;
  preview: boolean;
}

/** What a published plan with changes wants of someone who has write access. */
export function whatItWants({
  user,
  author,
  approvers,
  policy,
  preview,
}: WaitingFacts): 'to-approve' | 'to-apply' | null {
  const counts = (name: string) =>
    policy.allowSelf || (name !== author && name !== policy.shapedBy);
  const counted = new Set(approvers.filter(counts));
  if (counted.size < policy.required)
    return counts(user) && !counted.has(user) ? 'to-approve' : null;
  return !preview && (user === author || counted.has(user)) ? 'to-apply' : null;
}
