import { z } from 'zod';
import { whenRefused } from '../common/failures.js';
import { checkSha, fullSha, splitRepo } from '../common/names.js';
import { positiveId } from '../common/replies.js';
import type { CommitStatus, Forge, PullRef } from '../forge.js';
import type { MergeQueues, QueueCommit, QueueEntry, QueuePlace } from '../merge-queues.js';
import type { PullHead } from '../pull-actions.js';
import type { GithubClient } from './client.js';
import { connection } from './connections.js';

const QUEUE = `query ($owner: String!, $repo: String!, $branch: String!, $after: String) {
  repository(owner: $owner, name: $repo) { mergeQueue(branch: $branch) {
    configuration { mergingStrategy }
    entries(first: 100, after: $after) {
      nodes { position headCommit { oid } pullRequest { number } }
      pageInfo { hasNextPage endCursor }
    }
  } }
}`;
const PLACE = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) { id isMergeQueueEnabled isInMergeQueue }
  }
}`;
const ENQUEUE = `mutation ($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { clientMutationId }
}`;

const entryNode = z.object({
  position: z.number(),
  headCommit: z.object({ oid: fullSha }).nullable(),
  pullRequest: z.object({ number: positiveId }).nullable(),
});
const queueReply = z
  .object({
    repository: z.object({
      mergeQueue: z
        .object({
          configuration: z.object({ mergingStrategy: z.string().nullable() }).nullable(),
          entries: connection(entryNode),
        })
        .nullable(),
    }),
  })
  .transform(({ repository }) => repository.mergeQueue);
const placeReply = z
  .object({
    repository: z.object({
      pullRequest: z.object({
        id: z.string(),
        isMergeQueueEnabled: z.boolean(),
        isInMergeQueue: z.boolean(),
      }),
    }),
  })
  .transform(({ repository }) => repository.pullRequest);

const readPlace = (client: GithubClient, { repo, number }: PullRef) =>
  client.graphql(PLACE, { ...splitRepo(repo), number }, placeReply);

export async function placeInQueue(client: GithubClient, pull: PullRef): Promise<QueuePlace> {
  // Older Enterprise servers do not know these fields.
  const place = await readPlace(client, pull).catch(whenRefused([422], null));
  if (place?.isInMergeQueue) return 'queued';
  return place?.isMergeQueueEnabled ? 'outside' : 'none';
}

export class GithubMergeQueues implements MergeQueues {
  constructor(
    private readonly client: GithubClient,
    private readonly forge: Pick<Forge, 'setStatus'>,
  ) {}

  async read(repo: string, branch: string) {
    const nodes: z.output<typeof entryNode>[] = [];
    for (let after: string | undefined; ;) {
      const asked = { ...splitRepo(repo), branch, after };
      const queue = await this.client.graphql(QUEUE, asked, queueReply);
      if (!queue) return null;
      nodes.push(...queue.entries.nodes);
      const { hasNextPage, endCursor } = queue.entries.pageInfo;
      if (!hasNextPage || endCursor === null) {
        const keepsFailed = queue.configuration?.mergingStrategy === 'HEADGREEN';
        return { entries: toEntries(nodes), keepsFailed };
      }
      after = endCursor;
    }
  }

  placeOf(pull: PullRef) {
    return placeInQueue(this.client, pull);
  }

  /** The queue has a merge method of its own. */
  async add(pull: PullHead) {
    const head = checkSha(pull.headSha);
    const { id } = await readPlace(this.client, pull);
    await this.client.graphql(ENQUEUE, { id, head }, z.unknown(), splitRepo(pull.repo));
  }

  setStatus(repo: string, { sha }: QueueCommit, status: CommitStatus) {
    return this.forge.setStatus(repo, sha, status);
  }
}

function toEntries(nodes: z.output<typeof entryNode>[]): QueueEntry[] {
  return nodes
    .toSorted((a, b) => a.position - b.position)
    .flatMap(({ pullRequest, headCommit }) =>
      pullRequest ? { ...pullRequest, commit: headCommit && { sha: headCommit.oid } } : [],
    );
}
