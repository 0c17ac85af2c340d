import { z } from 'zod';
import { UnavailableError } from '#core/errors';
import { checkSha } from '../common/names.js';
import { oldestFirst, withId } from '../common/replies.js';
import { statusBody } from '../common/status-body.js';
import { ForgeRefusedError, type CommitStatus } from '../forge.js';
import type { GitlabClient } from './client.js';
import { checkProject } from './names.js';
import { currentPipeline, listStatuses } from './pipelines.js';
import { getMergeState } from './reads.js';
import { mergeRequestsReply, pipelineReply, type PipelineReply } from './replies.js';

const TEXT_LIMIT = 255;
const STATES = { pending: 'running', success: 'success', failure: 'failed' } as const;

interface Target {
  sha: string;
  ref?: string;
  pipelineId?: number;
}

const into = ({ id, sha, ref }: PipelineReply): Target => ({ sha, ref, pipelineId: id });

/** Left to itself, GitLab may start a second pipeline, which then stands in for the real one. */
async function findTarget(client: GitlabClient, repo: string, sha: string): Promise<Target> {
  const pulls = await client.call('merge requests', mergeRequestsReply, (api) =>
    api.commits.allMergeRequests(repo, sha),
  );
  const pull = pulls.find((one) => one.state === 'opened' && one.sha === sha);
  const state = pull && (await getMergeState(client, { repo, number: pull.iid }));
  const current = state?.sha === sha && (await currentPipeline(client, repo, state));
  // GitLab takes a moment to name a branch's new pipeline, and without an id picks the newest.
  if (current)
    return current.ref === state.source_branch ? { sha, ref: current.ref } : into(current);

  const isFork = pull && pull.source_project_id !== pull.target_project_id;
  // A fork's branch may have the name of one of ours.
  const ref = isFork ? `refs/merge-requests/${pull.iid}/head` : pull?.source_branch;
  if (ref) return { sha, ref };
  const [newest] = await client.call('pipelines', z.array(pipelineReply), (api) =>
    api.pipelines.all(repo, { sha, page: 1, perPage: 1 }),
  );
  return newest ? into(newest) : { sha };
}

export async function setStatus(
  client: GitlabClient,
  repo: string,
  head: string,
  status: CommitStatus,
) {
  const target = await findTarget(client, checkProject(repo), checkSha(head));
  await setStatusAt(client, repo, target, status);
}

export async function setStatusAt(
  client: GitlabClient,
  repo: string,
  { sha, ...place }: Target,
  status: CommitStatus,
) {
  const { context: name, description, target_url: url } = statusBody(status, TEXT_LIMIT);
  const options = {
    ...place,
    name,
    description,
    ...(url && url.length <= TEXT_LIMIT && { targetUrl: url }),
  };
  try {
    await client.call('a status', withId, (api) =>
      api.commits.editStatus(repo, sha, STATES[status.state], options),
    );
  } catch (error) {
    if (!(error instanceof ForgeRefusedError)) throw error;
    // Another status of this commit is being written.
    if (error.status === 409) throw new UnavailableError(error.message, 1000);
    // No branch or pipeline has the commit any more, so nobody would see the status.
    if (error.status === 404 && !place.ref) return;
    if (error.status !== 400 || status.state !== 'pending') throw error;
    // A running status cannot be set running again. It keeps its first description.
    const known = await listStatuses(client, repo, sha, { name, pipelineId: place.pipelineId });
    if (oldestFirst(known).at(-1)?.status !== 'running') throw error;
  }
}
