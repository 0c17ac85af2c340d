import type { MergeObstacle, Review } from '../forge.js';
import { matchesPattern } from './context-pattern.js';
import type { BranchReply, StatusReply } from './replies.js';

const PASSING = new Set(['success', 'skipped']);

export interface MergeFacts {
  draft: boolean;
  base: BranchReply;
  statuses: StatusReply[];
  reviews: Review[];
  isOwnStatus: (context: string) => boolean;
}

/** Gitea's own `mergeable` ignores checks and reviews, so its rules are worked through here. */
export function findObstacles(facts: MergeFacts): MergeObstacle[] {
  const obstacles: MergeObstacle[] = [];
  if (facts.draft) obstacles.push({ kind: 'draft' });

  const counted = facts.reviews.filter((review) => review.standing === 'stands' && review.byWriter);
  if (counted.some(({ verdict }) => verdict === 'changes-requested')) {
    obstacles.push({ kind: 'changes-requested' });
  }
  const approvals = counted.filter(({ verdict }) => verdict === 'approved').length;
  if (approvals < facts.base.required_approvals) obstacles.push({ kind: 'reviews-missing' });

  for (const context of new Set(findUnmetContexts(facts))) {
    if (!facts.isOwnStatus(context)) obstacles.push({ kind: 'check', context });
  }
  return obstacles;
}

function findUnmetContexts({ base, statuses }: MergeFacts): string[] {
  if (!base.enable_status_check) return [];
  if (base.status_check_contexts.length === 0) return notPassing(statuses);
  return base.status_check_contexts.flatMap((pattern) => {
    const matching = statuses.filter(({ context }) => matchesPattern(pattern, context));
    return matching.length === 0 ? [pattern] : notPassing(matching);
  });
}

function notPassing(statuses: StatusReply[]): string[] {
  return statuses.filter(({ status }) => !PASSING.has(status)).map(({ context }) => context);
}
