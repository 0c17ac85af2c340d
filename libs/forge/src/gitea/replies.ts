import { z } from 'zod';
import { fullSha, repoName } from '../common/names.js';
import { labelNames, login, positiveId, timestamp } from '../common/replies.js';
import { listOf } from './client.js';

export const pullReply = z.object({
  number: positiveId,
  html_url: z.string(),
  user: login,
  state: z.enum(['open', 'closed']),
  merged: z.boolean(),
  merged_at: timestamp.nullish(),
  merged_by: z.object({ login: z.string() }).nullish(),
  merge_commit_sha: fullSha.nullable().catch(null),
  merge_base: fullSha.nullable().catch(null),
  title: z.string(),
  body: z.string().nullish(),
  draft: z.boolean(),
  labels: labelNames,
  updated_at: timestamp,
  head: z.object({
    label: z.string(),
    ref: z.string(),
    sha: fullSha,
    repo_id: z.number(),
    repo: z.object({ full_name: repoName }).nullish(),
  }),
  base: z.object({
    ref: z.string(),
    repo_id: z.number(),
    repo: z.object({ full_name: repoName, default_branch: z.string() }),
  }),
});

/** A pull whose head is lost reads as null, so that it does not hide the others in a list. */
export const listedPullReply = pullReply.or(
  z.object({ head: z.object({ sha: z.literal('') }) }).transform(() => null),
);

export const timelineReply = z.object({
  id: positiveId,
  type: z.string(),
  user: login,
  body: z.string(),
  created_at: timestamp,
});

export const reviewReply = z.object({
  id: positiveId,
  user: login,
  state: z.string(),
  commit_id: fullSha.nullable().catch(null),
  official: z.boolean(),
  dismissed: z.boolean(),
});

export const branchReply = z.object({
  commit: z.object({ id: fullSha }),
  required_approvals: z.number(),
  enable_status_check: z.boolean(),
  status_check_contexts: listOf(z.string()),
});

const statusReply = z.object({ context: z.string(), status: z.string() });

/** The combined state is left out, because it covers only one page. */
export const statusPageReply = z
  .object({ statuses: listOf(statusReply) })
  .transform(({ statuses }) => statuses);

export const teamReply = z.object({
  id: positiveId,
  name: z.string(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});

export type PullReply = z.output<typeof pullReply>;
export type TimelineReply = z.output<typeof timelineReply>;
export type ReviewReply = z.output<typeof reviewReply>;
export type BranchReply = z.output<typeof branchReply>;
export type StatusReply = z.output<typeof statusReply>;
export type TeamReply = z.output<typeof teamReply>;
