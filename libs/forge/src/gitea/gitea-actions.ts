import { z } from 'zod';
import type { MergeMethod } from '#core/command';
import { foldedBody } from '../common/fold.js';
import { checkSha } from '../common/names.js';
import type { PullActions, PullHead } from '../pull-actions.js';
import { repoPath, type GiteaClient } from './client.js';

export class GiteaActions implements PullActions {
  constructor(private readonly client: GiteaClient) {}

  async react(repo: string, id: number, content: string) {
    const path = repoPath(repo, 'issues', 'comments', id, 'reactions');
    await this.client.post(path, { content }, z.unknown());
  }

  async fold(repo: string, id: number) {
    const path = repoPath(repo, 'issues', 'comments', id);
    const comment = await this.client.get(path, z.object({ body: z.string() }));
    const body = foldedBody(comment.body);
    if (body !== null) await this.client.change('PATCH', path, { body });
  }

  async merge({ repo, number, headSha }: PullHead, method: MergeMethod | null) {
    const body = {
      Do: method ?? (await this.defaultMethod(repo)),
      head_commit_id: checkSha(headSha),
    };
    await this.client.post(repoPath(repo, 'pulls', number, 'merge'), body, z.unknown());
  }

  deleteBranch(repo: string, branch: string) {
    return this.client.change('DELETE', repoPath(repo, 'branches', branch));
  }

  private async defaultMethod(repo: string) {
    const schema = z.object({ default_merge_style: z.string() });
    return (await this.client.get(repoPath(repo), schema)).default_merge_style;
  }
}
