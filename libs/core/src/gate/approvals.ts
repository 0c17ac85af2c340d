import type { Acceptance } from '../command.js';
import { sameUser } from '../same-user.js';

export interface ApprovalPolicy {
  required: number;
  allowSelf: boolean;
  teams: string[];
  /** Whoever chose the plan's arguments or project has made a change as much as a pusher has. */
  shapedBy: string | null;
}

/** What the forge says of someone now. */
export interface Approver {
  user: string;
  isAuthor: boolean;
  isPusher: boolean;
  isBot: boolean;
  canWrite: boolean;
  /** True also when the rule names no team. */
  inTeam: boolean;
  /** Their latest verdict does, even if someone has dismissed it or asked them to review again. */
  requestsChanges: boolean;
}

export interface GivenApproval {
  approver: Approver;
  /** It was given for this plan, or for one with the same fingerprint, and is not spent. */
  coversPlan: boolean;
  /** A review that the forge files under another commit than the plan's. */
  atOtherCommit?: boolean;
  standing: 'stands' | 'dismissed' | 'superseded';
  accepts: Acceptance[];
}

export type Discount =
  | 'bot'
  | 'author'
  | 'pusher'
  | 'shaper'
  | 'not-a-writer'
  | 'not-in-team'
  | 'requests-changes'
  | 'dismissed'
  | 'superseded'
  | 'other-commit'
  | 'other-plan';

export interface ApprovalTally {
  approvers: string[];
  accepted: Acceptance[];
  /** For each other person, why their latest approval does not count. */
  discounted: { user: string; why: Discount }[];
}

export function whyIneligible(approver: Approver, policy: ApprovalPolicy): Discount | null {
  // Where nobody else has to approve, people may accept the risks of their own work.
  const selfAllowed = policy.allowSelf || policy.required === 0;
  if (approver.isBot) return 'bot';
  if (approver.isAuthor && !selfAllowed) return 'author';
  if (approver.isPusher && !selfAllowed) return 'pusher';
  if (policy.shapedBy !== null && sameUser(approver.user, policy.shapedBy) && !selfAllowed)
    return 'shaper';
  if (approver.requestsChanges) return 'requests-changes';
  if (!approver.canWrite) return 'not-a-writer';
  return approver.inTeam ? null : 'not-in-team';
}

function whyDiscounted(approval: GivenApproval, policy: ApprovalPolicy): Discount | null {
  if (approval.standing !== 'stands' && !approval.approver.requestsChanges) {
    return approval.standing;
  }
  const misses = approval.atOtherCommit ? 'other-commit' : 'other-plan';
  return whyIneligible(approval.approver, policy) ?? (approval.coversPlan ? null : misses);
}

/** `given` is oldest first. */
export function tallyApprovals(given: GivenApproval[], policy: ApprovalPolicy): ApprovalTally {
  const approvers = new Set<string>();
  const accepted = new Set<Acceptance>();
  const discounts = new Map<string, Discount>();
  for (const approval of given) {
    const why = whyDiscounted(approval, policy);
    if (why) {
      discounts.set(approval.approver.user, why);
    } else {
      approvers.add(approval.approver.user);
      for (const acceptance of approval.accepts) accepted.add(acceptance);
    }
  }
  return {
    approvers: [...approvers],
    accepted: [...accepted],
    discounted: [...discounts]
      .filter(([user]) => !approvers.has(user))
      .map(([user, why]) => ({ user, why })),
  };
}
