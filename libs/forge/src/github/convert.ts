import { UnavailableError } from '#core/errors';
import { oldestFirst } from '../common/replies.js';
import { withStanding } from '../common/review-standing.js';
import type { MergeObstacle, Pull, PullHistory, Review } from '../forge.js';
import type { EventReply, MergeStateReply, PullReply, ReviewReply } from './replies.js';

const INTERRUPTIONS = new Set(['closed', 'base_ref_changed', 'automatic_base_change_succeeded']);
const MERGEABLE_STATES = new Set(['clean', 'unstable', 'has_hooks']);

const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  // Dismissing a review overwrites what it said.
  DISMISSED: 'unknown',
};

const OBSTACLES: Record<string, MergeObstacle> = {
  draft: { kind: 'draft' },
  dirty: { kind: 'conflict' },
  behind: { kind: 'outdated' },
};

export function toPull(reply: PullReply): Pull {
  const { head, base } = reply;
  return {
    repo: base.repo.full_name,
    number: reply.number,
    url: reply.html_url,
    title: reply.title,
    description: reply.body ?? '',
    author: reply.user,
    state: reply.merged_at === null ? reply.state : 'merged',
    draft: reply.draft,
    labels: reply.labels,
    headSha: head.sha,
    headBranch: head.ref,
    headRepo: head.repo?.full_name ?? '',
    origin: head.repo?.id === base.repo.id ? 'branch' : 'fork',
    baseBranch: base.ref,
    defaultBranch: base.repo.default_branch,
    updatedAt: reply.updated_at,
    ...(reply.merged_at !== null && {
      merge: {
        commitSha: reply.merge_commit_sha,
        earlierBaseSha: base.sha,
        by: reply.merged_by?.login ?? null,
        at: reply.merged_at,
      },
    }),
  };
}

export function toHistory(replies: EventReply[]): PullHistory {
  const events = oldestFirst(replies);
  const interruptions = events.filter(({ event }) => INTERRUPTIONS.has(event));
  // A merge is followed by a close of its own.
  const isMerged = events.some(({ event }) => event === 'merged');
  if (isMerged && interruptions.at(-1)?.event === 'closed') interruptions.pop();
  return {
    interruptionId: String(interruptions.at(-1)?.id ?? 0),
    pushes: events.flatMap(({ event, actor, commit_id: sha }) =>
      event === 'head_ref_force_pushed' && sha ? [{ user: actor, sha }] : [],
    ),
  };
}

export function givesVerdict(review: ReviewReply): boolean {
  return review.state in VERDICTS;
}

export function toReviews(verdicts: ReviewReply[], writers: Set<string>): Review[] {
  return withStanding(
    verdicts.map((review) => ({
      id: review.id,
      author: review.user,
      verdict: VERDICTS[review.state] ?? 'unknown',
      commitSha: review.commit_id,
      byWriter: writers.has(review.user),
      dismissed: review.state === 'DISMISSED',
    })),
  );
}

export function toObstacles(reply: MergeStateReply): MergeObstacle[] {
  // A closed pull's state stays unknown for good, so waiting for it would never end.
  if (reply.state === 'closed') return [{ kind: 'forge-says', state: 'closed' }];
  const state = reply.mergeable_state;
  if (state === 'unknown') {
    throw new UnavailableError(`GitHub is still working out whether ${reply.html_url} can merge`);
  }
  const obstacles: MergeObstacle[] = reply.draft && state !== 'draft' ? [{ kind: 'draft' }] : [];
  if (!MERGEABLE_STATES.has(state))
    obstacles.push(OBSTACLES[state] ?? { kind: 'forge-says', state });
  return obstacles;
}
