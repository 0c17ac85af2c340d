import { z } from 'zod';
import { MERGE_METHODS, type MergeMethod } from '#core/command';
import { checkName, checkSha, splitRepo } from '../common/names.js';
import type { PullActions, PullHead } from '../pull-actions.js';
import type { GithubClient } from './client.js';
import { REPO } from './routes.js';

const COMMENT = `${REPO}/issues/comments/{id}`;

const MINIMIZE = `mutation ($id: ID!) {
  minimizeComment(input: { subjectId: $id, classifier: OUTDATED }) { clientMutationId }
}`;

// An account that may not see these settings gets a reply without them.
const allowedMethods = z
  .object({
    allow_merge_commit: z.boolean().default(true),
    allow_rebase_merge: z.boolean().default(true),
    allow_squash_merge: z.boolean().default(true),
  })
  .transform((repo) => ({
    merge: repo.allow_merge_commit,
    rebase: repo.allow_rebase_merge,
    squash: repo.allow_squash_merge,
  }));

export class GithubActions implements PullActions {
  constructor(private readonly client: GithubClient) {}

  async react(repo: string, id: number, content: string) {
    const params = { ...splitRepo(repo), id, content };
    await this.client.call(`POST ${COMMENT}/reactions`, params, z.unknown());
  }

  async fold(repo: string, id: number) {
    const withNodeId = z.object({ node_id: z.string() });
    const comment = await this.client.call(
      `GET ${COMMENT}`,
      { ...splitRepo(repo), id },
      withNodeId,
    );
    await this.client.graphql(MINIMIZE, { id: comment.node_id }, z.unknown(), splitRepo(repo));
  }

  async merge({ repo, number, headSha }: PullHead, method: MergeMethod | null) {
    const params = {
      ...splitRepo(repo),
      number,
      sha: checkSha(headSha),
      merge_method: method ?? (await this.firstAllowedMethod(repo)),
    };
    await this.client.call(`PUT ${REPO}/pulls/{number}/merge`, params, z.unknown());
  }

  async deleteBranch(repo: string, branch: string) {
    const params = { ...splitRepo(repo), ref: `heads/${checkName(branch)}` };
    await this.client.call(`DELETE ${REPO}/git/refs/{ref}`, params, z.unknown());
  }

  private async firstAllowedMethod(repo: string) {
    const allowed = await this.client.call(`GET ${REPO}`, splitRepo(repo), allowedMethods);
    return MERGE_METHODS.find((method) => allowed[method]);
  }
}
