import { z } from 'zod';
import { fullSha, repoName } from '../common/names.js';
import { labelNames, login, positiveId, timestamp } from '../common/replies.js';

const optionalSha = fullSha.nullable().catch(null);

export const pullReply = z.object({
  number: positiveId,
  html_url: z.string(),
  user: login,
  state: z.enum(['open', 'closed']),
  merged_at: z.string().nullable(),
  title: z.string(),
  body: z.string().nullish(),
  draft: z.boolean().default(false),
  labels: labelNames,
  updated_at: timestamp,
  head: z.object({
    ref: z.string(),
    sha: fullSha,
    repo: z.object({ id: z.number(), full_name: repoName }).nullable(),
  }),
  base: z.object({
    ref: z.string(),
    repo: z.object({ id: z.number(), full_name: repoName, default_branch: z.string() }),
  }),
});

export const mergeStateReply = pullReply.extend({ mergeable_state: z.string() });

export const eventReply = z.object({
  id: positiveId,
  event: z.string(),
  actor: login,
  commit_id: optionalSha,
});

export const reviewReply = z.object({
  id: positiveId,
  user: login,
  state: z.string(),
  commit_id: optionalSha,
});

export const branchReply = z.object({ commit: z.object({ sha: fullSha }) });
export const permissionReply = z.object({ permission: z.string() });
export const membershipReply = z.object({ state: z.string() });

export type PullReply = z.output<typeof pullReply>;
export type MergeStateReply = z.output<typeof mergeStateReply>;
export type EventReply = z.output<typeof eventReply>;
export type ReviewReply = z.output<typeof reviewReply>;
