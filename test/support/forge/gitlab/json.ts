// This file is type-checked by itself, so it takes the stand-in's records untyped.
import { AccessLevel } from '@gitbeaker/core';
import type * as shape from './shapes.js';

type Any = any;

const iso = (time: number): string => new Date(time).toISOString();

export const userJson = (site: Any, username: string): shape.User => ({
  id: site.idOf(username),
  username,
  state: 'active',
});

export const memberJson = (site: Any, username: string, access: string): shape.Member => ({
  id: site.idOf(username),
  username,
  state: 'active',
  access_level: access === 'write' ? AccessLevel.DEVELOPER : AccessLevel.REPORTER,
});

export const groupJson = (site: Any, path: string): shape.Group => ({
  id: site.idOf(path),
  full_path: path,
});

export const projectJson = (site: Any, repo: Any): shape.Project => ({
  id: repo.id,
  path_with_namespace: repo.name,
  web_url: `${site.webUrl}/${repo.name}`,
  default_branch: 'main',
  merge_method: 'merge',
  only_allow_merge_if_pipeline_succeeds: repo.protections.get('main')?.contexts?.length > 0,
  ...(repo.queues && { merge_pipelines_enabled: true, merge_trains_enabled: true }),
});

export const branchJson = (name: string, id: string): shape.Branch => ({ name, commit: { id } });

export const commitJson = (id: string, parents: string[]): shape.Commit => ({
  id,
  parent_ids: parents,
});

export const pipelineJson = ({ id, repo, sha, ref, source }: Any): shape.Pipeline => ({
  id,
  project_id: repo.id,
  sha,
  ref,
  source,
});

export const carJson = (site: Any, pull: Any, { id, pipeline }: Any): shape.Car => ({
  id,
  merge_request: { id: site.idOf(`${pull.repo.name}!${pull.number}`), iid: pull.number },
  pipeline: pipelineJson(pipeline),
  target_branch: pull.base,
  status: 'fresh',
});

/** What the branch's protection does not name is a job that may fail. */
export const statusJson = (
  { repo, sha }: Any,
  { id, name, status, description }: Any,
): shape.Status => ({
  id,
  sha,
  name,
  status,
  description,
  allow_failure: repo.protections.get('main')?.contexts?.includes(name) === false,
});

export const mergeRequestJson = (site: Any, pull: Any): shape.MergeRequest => ({
  id: site.idOf(`${pull.repo.name}!${pull.number}`),
  iid: pull.number,
  web_url: `${site.webUrl}/${pull.repo.name}/-/merge_requests/${pull.number}`,
  title: 'A change',
  description: null,
  author: userJson(site, pull.author),
  state: pull.state === 'open' ? 'opened' : pull.state,
  draft: pull.draft,
  labels: pull.labels,
  sha: pull.headSha,
  source_branch: pull.branch,
  source_project_id: pull.headRepo.id,
  target_branch: pull.base,
  target_project_id: pull.repo.id,
  updated_at: pull.updatedAt,
  ...(pull.merge && {
    merge_commit_sha: pull.merge.sha,
    merge_user: userJson(site, pull.merge.user),
  }),
});

/** As GitLab does, it names only the first reason. */
export function mergeStateJson(
  site: Any,
  pull: Any,
  { conflicts, pipeline, passes, approvalsLeft }: Any,
): shape.MergeRequest {
  const reasons: [boolean, shape.MergeRequest['detailed_merge_status']][] = [
    [pull.state !== 'open', 'not_open'],
    [pull.draft, 'draft_status'],
    [!passes, 'ci_still_running'],
    [approvalsLeft > 0, 'not_approved'],
    [conflicts, 'broken_status'],
  ];
  return {
    ...mergeRequestJson(site, pull),
    detailed_merge_status: reasons.find(([holds]) => holds)?.[1] ?? 'mergeable',
    has_conflicts: conflicts,
    blocking_discussions_resolved: true,
    head_pipeline: pipeline ? pipelineJson(pipeline) : null,
  };
}

export const noteJson = (site: Any, note: Any): shape.Note => ({
  id: note.id,
  author: userJson(site, note.author),
  body: note.body,
  system: note.system,
  created_at: iso(note.createdAt),
  updated_at: iso(note.updatedAt),
});

export const versionJson = ({ id, sha, at }: Any): shape.Version => ({
  id,
  head_commit_sha: sha,
  created_at: iso(at),
});

export const stateEventJson = ({ id, state }: Any): shape.StateEvent => ({ id, state });

export const reviewerJson = (
  site: Any,
  user: string,
  state: shape.Reviewer['state'],
): shape.Reviewer => ({ user: userJson(site, user), state });

export const awardJson = (site: Any, name: string, user: string): shape.Award => ({
  id: site.idOf(name),
  name,
  user: userJson(site, user),
});

export const approvalsJson = (
  site: Any,
  given: [string, number][],
  left: number,
): shape.Approvals => ({
  approvals_left: left,
  approved_by: given.map(([user, at]) => ({ user: userJson(site, user), approved_at: iso(at) })),
});

const hookProject = (site: Any, repo: Any): shape.PushHook['project'] => ({
  id: repo.id,
  path_with_namespace: repo.name,
  web_url: `${site.webUrl}/${repo.name}`,
});

export const pushHook = (
  site: Any,
  repo: Any,
  user: string,
  { ref, before, after }: Any,
): shape.PushHook => ({
  object_kind: 'push',
  project: hookProject(site, repo),
  user_username: user,
  ref,
  before,
  after,
});

export const mergeRequestHook = (
  site: Any,
  pull: Any,
  user: string,
  action: string,
  oldrev?: string,
): shape.MergeRequestHook => ({
  object_kind: 'merge_request',
  project: hookProject(site, pull.repo),
  user: userJson(site, user),
  object_attributes: {
    iid: pull.number,
    action,
    oldrev,
    last_commit: { id: pull.headSha },
    updated_at: iso(site.now()),
  },
});

export const noteHook = (
  site: Any,
  pull: Any,
  note: Any,
  user: string,
  action: 'create' | 'update',
): shape.NoteHook => ({
  object_kind: 'note',
  project: hookProject(site, pull.repo),
  user: userJson(site, user),
  merge_request: { iid: pull.number },
  object_attributes: {
    id: note.id,
    note: note.body,
    system: false,
    created_at: iso(note.createdAt),
    action,
  },
});

export const pipelineHook = (
  site: Any,
  pull: Any,
  { id, sha, ref, source }: Any,
  status: string,
): shape.PipelineHook => ({
  object_kind: 'pipeline',
  project: hookProject(site, pull.repo),
  object_attributes: { id, sha, ref: pull.branch, source, status },
  ...(ref !== pull.branch && {
    merge_request: { iid: pull.number, source_branch: pull.branch, target_branch: pull.base },
  }),
});

export const issueJson = (issue: { number: number; url: string; body: string }): shape.Issue => ({
  iid: issue.number,
  web_url: issue.url,
  description: issue.body,
});
