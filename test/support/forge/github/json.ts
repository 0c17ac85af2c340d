import type { Protection } from '../driver.js';
import { type Comment, type Pull, type Repo, type Review, type Site, tipOf } from './model.js';

export function repoJson(site: Site, repo: Repo) {
  return {
    id: repo.id,
    full_name: repo.name,
    private: true,
    html_url: `${site.url}/${repo.name}`,
    clone_url: `${site.url}/${repo.name}.git`,
    default_branch: 'main',
  };
}

/** As in a list, which has neither `merged` nor `mergeable_state`. */
export function pullJson(site: Site, pull: Pull) {
  return {
    number: pull.number,
    html_url: `${site.url}/${pull.repo.name}/pull/${pull.number}`,
    user: { login: pull.author },
    state: pull.state === 'open' ? 'open' : 'closed',
    title: 'A change',
    draft: pull.draft,
    labels: pull.labels.map((name) => ({ name })),
    updated_at: pull.updatedAt,
    merged_at: pull.state === 'merged' ? pull.updatedAt : null,
    merge_commit_sha: pull.merge?.sha ?? null,
    ...(pull.merge && { merged_by: { login: pull.merge.user } }),
    head: { ref: pull.branch, sha: pull.headSha, repo: repoJson(site, pull.headRepo) },
    base: {
      ref: pull.base,
      sha: pull.merge?.base ?? tipOf(pull.repo, pull.base),
      repo: repoJson(site, pull.repo),
    },
  };
}

export function protectionJson(protection: Protection | undefined) {
  const contexts = protection?.contexts ?? [];
  const required_status_checks = {
    enforcement_level: contexts.length > 0 ? 'non_admins' : 'off',
    contexts,
    checks: contexts.map((context) => ({ context, app_id: null })),
  };
  return { enabled: protection !== undefined, required_status_checks };
}

export function commentJson({ id, author, body, createdAt, updatedAt }: Comment) {
  return {
    id,
    node_id: `IC_${id}`,
    user: { login: author },
    body,
    created_at: createdAt,
    updated_at: updatedAt,
  };
}

export function reviewJson({ id, author, state, commitId }: Review) {
  return { id, user: { login: author }, state, commit_id: commitId };
}

export function eventJson({ id, event, actor, commitId }: Pull['events'][number]) {
  return { id, event, actor: { login: actor }, commit_id: commitId };
}
