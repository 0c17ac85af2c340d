import { z } from 'zod';
import { oldestFirst } from '../common/replies.js';
import { ALL_PAGES, type GitlabClient } from './client.js';
import { pipelineReply, statusReply, type MergeStateReply, type PipelineReply } from './replies.js';

/** The merge request's pipeline, unless it is that of an earlier head or runs in a fork. */
export async function currentPipeline(
  client: GitlabClient,
  repo: string,
  { head_pipeline: newest, iid, sha, target_project_id }: MergeStateReply,
): Promise<PipelineReply | null> {
  const pipeline = newest && isOfTrain(newest) ? await lastBeforeTrain(client, repo, iid) : newest;
  if (pipeline?.project_id !== target_project_id) return null;
  if (pipeline.sha === sha) return pipeline;
  if (pipeline.ref !== `refs/merge-requests/${iid}/merge`) return null;
  // A merged results pipeline runs on a merge of the head.
  const commit = await client.call(
    'a commit',
    z.object({ parent_ids: z.array(z.string()) }),
    (api) => api.commits.show(repo, pipeline.sha),
  );
  return commit.parent_ids.includes(sha) ? pipeline : null;
}

const isOfTrain = ({ ref }: PipelineReply) => /^refs\/merge-requests\/\d+\/train$/.test(ref);

/** A train's pipeline has statuses of its own, which those of the head must not replace. */
async function lastBeforeTrain(client: GitlabClient, repo: string, iid: number) {
  const pipelines = await client.call('pipelines', z.array(pipelineReply), (api) =>
    api.mergeRequests.allPipelines(repo, iid, ALL_PAGES),
  );
  return oldestFirst(pipelines).findLast((pipeline) => !isOfTrain(pipeline));
}

/** The jobs and external statuses of a commit. */
export function listStatuses(
  client: GitlabClient,
  project: string | number,
  sha: string,
  filter: { pipelineId?: number; name?: string } = {},
) {
  return client.call('statuses', z.array(statusReply), (api) =>
    api.commits.allStatuses(project, sha, { ...ALL_PAGES, ...filter }),
  );
}
