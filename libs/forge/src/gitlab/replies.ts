import { z } from 'zod';
import { fullSha } from '../common/names.js';
import { positiveId, timestamp } from '../common/replies.js';
import { projectPath } from './names.js';

export const userReply = z.object({ id: positiveId, username: z.string().min(1) });

const author = userReply.nullish().transform((user) => user ?? { id: 0, username: 'ghost' });

export const projectReply = z.object({
  id: positiveId,
  path_with_namespace: projectPath,
  default_branch: z.string(),
  merge_method: z.string(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullable(),
  // The free tier has neither.
  merge_pipelines_enabled: z.boolean().nullish(),
  merge_trains_enabled: z.boolean().nullish(),
});

export const pipelineReply = z.object({
  id: positiveId,
  project_id: positiveId,
  sha: fullSha,
  ref: z.string(),
  source: z.string(),
  yaml_errors: z.string().nullish(),
});

export const mergeRequestReply = z.object({
  iid: positiveId,
  web_url: z.string(),
  title: z.string(),
  description: z.string().nullish(),
  author,
  state: z.enum(['opened', 'locked', 'closed', 'merged']),
  draft: z.boolean(),
  labels: z.array(z.string()),
  sha: fullSha,
  source_branch: z.string(),
  source_project_id: positiveId.nullable(),
  target_branch: z.string(),
  target_project_id: positiveId,
  updated_at: timestamp,
  merged_at: timestamp.nullish(),
  merge_user: z.object({ username: z.string() }).nullish(),
  merge_commit_sha: fullSha.nullish(),
  squash_commit_sha: fullSha.nullish(),
  diff_refs: z.object({ base_sha: fullSha.nullish() }).nullish(),
});

/** One whose diff is not made yet has no head, and is left out. */
export const mergeRequestsReply = z
  .array(mergeRequestReply.or(z.object({ sha: z.null() }).transform(() => null)))
  .transform((items) => items.filter((item) => item !== null));

export const mergeStateReply = mergeRequestReply.extend({
  detailed_merge_status: z.string(),
  has_conflicts: z.boolean(),
  blocking_discussions_resolved: z.boolean(),
  diverged_commits_count: z.number().nullish(),
  head_pipeline: pipelineReply.nullish(),
});

export const noteReply = z.object({
  id: positiveId,
  author,
  body: z.string(),
  system: z.boolean(),
  created_at: timestamp,
  updated_at: timestamp,
});

export const versionReply = z.object({
  id: positiveId,
  head_commit_sha: fullSha.nullable(),
  created_at: timestamp,
});

export const approvalsReply = z.object({
  /** Only with approval rules, which the free tier lacks. */
  approvals_left: z.number().default(0),
  approved_by: z.array(z.object({ user: author, approved_at: timestamp.nullish() })),
});

export const reviewerReply = z.object({ user: author, state: z.string() });
export const stateEventReply = z.object({ id: positiveId, state: z.string() });

export const statusReply = z.object({
  id: positiveId,
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean(),
});

export type ProjectReply = z.output<typeof projectReply>;
export type PipelineReply = z.output<typeof pipelineReply>;
export type MergeRequestReply = z.output<typeof mergeRequestReply>;
export type MergeStateReply = z.output<typeof mergeStateReply>;
export type NoteReply = z.output<typeof noteReply>;
export type VersionReply = z.output<typeof versionReply>;
export type ApprovalsReply = z.output<typeof approvalsReply>;
export type ReviewerReply = z.output<typeof reviewerReply>;
export type StateEventReply = z.output<typeof stateEventReply>;
export type StatusReply = z.output<typeof statusReply>;
