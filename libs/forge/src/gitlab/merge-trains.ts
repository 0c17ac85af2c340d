import { z } from 'zod';
import type { MergeMethod } from '#core/command';
import { whenRefused } from '../common/failures.js';
import { checkSha, fullSha } from '../common/names.js';
import { oldestFirst, positiveId } from '../common/replies.js';
import type { CommitStatus, PullRef } from '../forge.js';
import type { MergeQueues, QueueCommit, QueueEntry, QueuePlace } from '../merge-queues.js';
import type { PullHead } from '../pull-actions.js';
import { ALL_PAGES, type GitlabClient } from './client.js';
import { prepareMerge } from './gitlab-actions.js';
import { hasTrains } from './merge-obstacles.js';
import { checkProject } from './names.js';
import { getProject } from './reads.js';
import { setStatusAt } from './statuses.js';

const carReply = z.object({
  id: positiveId,
  status: z.string(),
  target_branch: z.string(),
  merge_request: z.object({ iid: positiveId }),
  pipeline: z.object({ id: positiveId, sha: fullSha, ref: z.string() }).nullish(),
});

export class GitlabMergeTrains implements MergeQueues {
  constructor(private readonly client: GitlabClient) {}

  async read(repo: string, branch: string) {
    const cars = await this.listCars(repo);
    if (!cars) return null;
    const entries = cars.filter((car) => car.target_branch === branch).map(toEntry);
    return { entries, keepsFailed: false };
  }

  async placeOf({ repo, number }: PullRef): Promise<QueuePlace> {
    const cars = await this.listCars(repo);
    if (!cars) return 'none';
    return cars.some((car) => car.merge_request.iid === number) ? 'queued' : 'outside';
  }

  async add(pull: PullHead, method: MergeMethod | null) {
    const options = await prepareMerge(this.client, pull, method);
    await this.client.call('a place on the merge train', z.unknown(), (api) =>
      api.mergeTrains.addMergeRequest(pull.repo, pull.number, options),
    );
  }

  setStatus(repo: string, { sha, pipeline }: QueueCommit, status: CommitStatus) {
    const target = { sha: checkSha(sha), ref: pipeline?.ref, pipelineId: pipeline?.id };
    return setStatusAt(this.client, checkProject(repo), target, status);
  }

  /** Those of all the project's trains, in the order of boarding. Null if it has none. */
  private async listCars(repo: string) {
    if (!hasTrains(await getProject(this.client, repo))) return null;
    const cars = await this.client
      .call('merge trains', z.array(carReply), (api) =>
        api.mergeTrains.all(repo, { ...ALL_PAGES, scope: 'active', sort: 'asc' }),
      )
      // The licence no longer has them.
      .catch(whenRefused([403], null));
    return cars && oldestFirst(cars);
  }
}

/** A stale car keeps its old pipeline until it gets a new one. */
function toEntry({ merge_request, pipeline, status }: z.output<typeof carReply>): QueueEntry {
  const commit =
    pipeline && status !== 'stale'
      ? { sha: pipeline.sha, pipeline: { id: pipeline.id, ref: pipeline.ref } }
      : null;
  return { number: merge_request.iid, commit };
}
