import { z } from 'zod';
import { fullSha, repoName } from '../common/names.js';
import { labelNames, login, positiveId, timestamp } from '../common/replies.js';

const optionalSha = fullSha.nullable().catch(null);

export const pullReply = z.object({
  number: positiveId,
  html_url: z.string(),
  user: login,
  state: z.enum(['open', 'closed']),
  merged_at: timestamp.nullable(),
  merged_by: z.object({ login: z.string() }).nullish(),
  merge_commit_sha: optionalSha,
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
    sha: optionalSha,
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
export const comparisonReply = z.object({ behind_by: z.number() });
export const commitReply = z.object({
  commit: z.object({ verification: z.object({ verified: z.boolean() }).optional() }),
});

export const installationReply = z.object({ id: positiveId, app_slug: z.string() });
/** An HTTP client would quote a token that is not a valid header value in its error. */
export const tokenReply = z.object({ token: z.string().regex(/^[!-~]+$/) });

export const registeredAppReply = z.object({
  id: positiveId,
  slug: z.string().optional(),
  html_url: z.string(),
  pem: z.string(),
  webhook_secret: z.string().nullable(),
});

export const deliveryReply = z.object({
  // These ids have outgrown JavaScript's numbers.
  id: z.union([z.int(), z.bigint()]).transform(String),
  guid: z.string(),
  event: z.string(),
  delivered_at: timestamp,
  redelivery: z.boolean(),
  status_code: z.number(),
  installation_id: z.union([z.number(), z.bigint().transform(Number)]).nullable(),
});

export type DeliveryReply = z.output<typeof deliveryReply>;
export type PullReply = z.output<typeof pullReply>;
export type MergeStateReply = z.output<typeof mergeStateReply>;
export type EventReply = z.output<typeof eventReply>;
export type ReviewReply = z.output<typeof reviewReply>;
