import { z } from 'zod';
import { parseJson } from '#core/json';
import { fullSha } from '../common/names.js';
import { oldestFirst } from '../common/replies.js';
import { withStanding } from '../common/review-standing.js';
import type { Pull, PullHistory, Push, Review } from '../forge.js';
import type { PullReply, ReviewReply, TimelineReply } from './replies.js';

const INTERRUPTIONS = new Set(['close', 'change_target_branch']);
const SAME_ACT_MS = 2000;

const pushBody = z.object({ is_force_push: z.boolean(), commit_ids: z.array(fullSha) });

export function toPull(reply: PullReply): Pull {
  const { head, base } = reply;
  // An AGit pull, which any reader can open, names the base repository but has no branch there.
  const hasBranch = !head.ref.startsWith('refs/pull/');
  const originInBase = hasBranch ? 'branch' : 'ref';
  return {
    repo: base.repo.full_name,
    number: reply.number,
    url: reply.html_url,
    title: reply.title,
    description: reply.body ?? '',
    author: reply.user,
    state: reply.merged ? 'merged' : reply.state,
    draft: reply.draft,
    labels: reply.labels,
    headSha: head.sha,
    headBranch: hasBranch ? head.ref : head.label || head.ref,
    headRepo: head.repo?.full_name ?? '',
    origin: head.repo_id === base.repo_id ? originInBase : 'fork',
    baseBranch: base.ref,
    defaultBranch: base.repo.default_branch,
    updatedAt: reply.updated_at,
    ...(reply.merged && {
      merge: {
        commitSha: reply.merge_commit_sha,
        earlierBaseSha: reply.merge_base,
        by: reply.merged_by?.login ?? null,
        at: reply.merged_at ?? reply.updated_at,
      },
    }),
  };
}

export function toHistory(timeline: TimelineReply[]): PullHistory {
  const entries = oldestFirst(timeline);
  return {
    interruptionId: String(entries.findLast(({ type }) => INTERRUPTIONS.has(type))?.id ?? 0),
    pushes: entries.flatMap((entry, index) => toPush(entry, entries[index - 1]) ?? []),
  };
}

function toPush(entry: TimelineReply, previous: TimelineReply | undefined): Push | null {
  if (entry.type !== 'pull_push') return null;
  const body = pushBody.safeParse(parseJson(entry.body)).data;
  const sha = body?.commit_ids.at(-1);
  if (!body || !sha) return null;
  // A retarget lists the pull's commits again, as if whoever retargeted it had pushed them.
  const isRelisting =
    !body.is_force_push &&
    previous?.type === 'change_target_branch' &&
    previous.user === entry.user &&
    entry.created_at - previous.created_at <= SAME_ACT_MS;
  return isRelisting ? null : { user: entry.user, sha };
}

export function toReviews(replies: ReviewReply[]): Review[] {
  // Gitea stops counting a review once its author is asked for another.
  const isAskedAgain = (review: ReviewReply) =>
    replies.some(
      ({ state, user, id }) => state === 'REQUEST_REVIEW' && user === review.user && id > review.id,
    );
  return withStanding(
    replies
      .filter(({ state }) => state === 'APPROVED' || state === 'REQUEST_CHANGES')
      .map((review) => ({
        id: review.id,
        author: review.user,
        verdict: review.state === 'APPROVED' ? 'approved' : 'changes-requested',
        commitSha: review.commit_id,
        byWriter: review.official,
        dismissed: review.dismissed || isAskedAgain(review),
      })),
  );
}
