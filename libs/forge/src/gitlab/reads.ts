import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { oldestFirst } from '../common/replies.js';
import { ForgeRefusedError, type PullRef } from '../forge.js';
import { ALL_PAGES, type GitlabClient } from './client.js';
import { checkProject } from './names.js';
import * as replies from './replies.js';

const SETTLING_READS = 10;
const SETTLING_PAUSE_MS = 1000;

/** GitLab has not yet worked out what a push or a moved base means. */
export const UNSETTLED = ['unchecked', 'checking', 'preparing', 'approvals_syncing'];

export async function getProject(client: GitlabClient, repo: string) {
  const project = await client.call('a project', replies.projectReply, (api) =>
    api.projects.show(checkProject(repo)),
  );
  // GitLab answers under an old name too, and the new one may not be on the allow-list.
  if (project.path_with_namespace.toLowerCase() === repo.toLowerCase()) return project;
  throw new ForgeRefusedError(`${repo} has moved to ${project.path_with_namespace}.`, 301);
}

/** Reads again for some seconds while the merge status is one of `passing`. */
export async function getMergeState(
  client: GitlabClient,
  { repo, number }: PullRef,
  passing: string[] = [],
) {
  for (let reads = 1; ; reads++) {
    const state = await client.call('a merge request', replies.mergeStateReply, (api) =>
      api.mergeRequests.show(checkProject(repo), number, { includeDivergedCommitsCount: true }),
    );
    if (reads === SETTLING_READS || !passing.includes(state.detailed_merge_status)) return state;
    await sleep(SETTLING_PAUSE_MS);
  }
}

export async function listNotes(client: GitlabClient, { repo, number }: PullRef) {
  const notes = await client.call('notes', z.array(replies.noteReply), (api) =>
    api.notes.all(checkProject(repo), number, { ...ALL_PAGES, sort: 'asc', orderBy: 'created_at' }),
  );
  return oldestFirst(notes);
}

/** GitLab makes a version for each head and each retarget. */
export async function listVersions(client: GitlabClient, { repo, number }: PullRef) {
  const versions = await client.call('versions', z.array(replies.versionReply), (api) =>
    api.mergeRequests.allDiffVersions(checkProject(repo), number),
  );
  return oldestFirst(versions);
}

export function getApprovals(client: GitlabClient, { repo, number }: PullRef) {
  return client.call('approvals', replies.approvalsReply, (api) =>
    api.approvals.showConfiguration(checkProject(repo), { mergerequestIId: number }),
  );
}

export function getOwnUser(client: GitlabClient) {
  return client.call('the bot', replies.userReply, (api) => api.users.showCurrentUser());
}
