import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { GiteaApi, GiteaApiError } from './gitea-api.js';

const MERGE_PATIENCE_MS = 30_000;

const created = z.object({ id: z.number() });
const pullReply = z
  .object({
    number: z.number(),
    html_url: z.string(),
    state: z.string(),
    merged: z.boolean(),
    head: z.object({ sha: z.string() }),
  })
  .transform(({ number, html_url, state, merged, head }) => ({
    number,
    url: html_url,
    state: merged ? 'merged' : state,
    headSha: head.sha,
  }));
const commentReply = z
  .object({ id: z.number(), body: z.string(), user: z.object({ login: z.string() }) })
  .transform(({ id, body, user }) => ({ id, author: user.login, body }));
const statusReply = z
  .object({ context: z.string(), status: z.string(), description: z.string() })
  .transform(({ context, status, description }) => ({ context, state: status, description }));

export type GiteaPull = z.output<typeof pullReply>;
export type GiteaComment = z.output<typeof commentReply>;
export type GiteaStatus = z.output<typeof statusReply>;

/** What a person does on a Gitea. A `repo` is `owner/name`, a `pull` its number. */
export class GiteaUser extends GiteaApi {
  readonly name: string;
  readonly password: string;
  readonly token: string;

  constructor(baseUrl: string, account: { name: string; password: string; token: string }) {
    super(baseUrl, `token ${account.token}`);
    this.name = account.name;
    this.password = account.password;
    this.token = account.token;
  }

  /** Commits new or changed files to `branch`, which is first made from `from` if that is given. */
  async commitFiles(
    repo: string,
    commit: { branch: string; from?: string; message: string; files: Record<string, string> },
  ): Promise<string> {
    const reply = await this.call('POST', `/repos/${repo}/contents`, {
      branch: commit.from ?? commit.branch,
      new_branch: commit.branch,
      message: commit.message,
      files: Object.entries(commit.files).map(([path, text]) => ({
        operation: 'upload',
        path,
        content: Buffer.from(text).toString('base64'),
      })),
    });
    return z.object({ commit: z.object({ sha: z.string() }) }).parse(reply).commit.sha;
  }

  /** `head` is a branch, or `owner:branch` for a fork's. */
  async openPull(
    repo: string,
    pull: { head: string; base: string; title: string; body?: string },
  ): Promise<GiteaPull> {
    return pullReply.parse(await this.call('POST', `/repos/${repo}/pulls`, pull));
  }

  async getPull(repo: string, pull: number): Promise<GiteaPull> {
    return pullReply.parse(await this.call('GET', `/repos/${repo}/pulls/${pull}`));
  }

  async editPull(
    repo: string,
    pull: number,
    change: { state?: 'open' | 'closed'; base?: string; title?: string },
  ): Promise<void> {
    await this.call('PATCH', `/repos/${repo}/pulls/${pull}`, change);
  }

  async comment(repo: string, pull: number, body: string): Promise<number> {
    const path = `/repos/${repo}/issues/${pull}/comments`;
    return created.parse(await this.call('POST', path, { body })).id;
  }

  async listComments(repo: string, pull: number): Promise<GiteaComment[]> {
    const reply = await this.call('GET', `/repos/${repo}/issues/${pull}/comments`);
    return z.array(commentReply).parse(reply);
  }

  async review(
    repo: string,
    pull: number,
    event: 'APPROVED' | 'REQUEST_CHANGES' | 'COMMENT',
  ): Promise<number> {
    const body = event === 'APPROVED' ? 'Looks good.' : 'Please have another look.';
    const path = `/repos/${repo}/pulls/${pull}/reviews`;
    return created.parse(await this.call('POST', path, { event, body })).id;
  }

  /** The latest status of each context. */
  async listStatuses(repo: string, sha: string): Promise<GiteaStatus[]> {
    const combined = z.object({ statuses: z.array(statusReply).nullish() });
    const all: GiteaStatus[] = [];
    for (let page = 1; ; page++) {
      const path = `/repos/${repo}/commits/${sha}/status?page=${page}`;
      const statuses = combined.parse(await this.call('GET', path)).statuses ?? [];
      all.push(...statuses);
      if (statuses.length === 0) return all;
    }
  }

  async merge(repo: string, pull: number, method: 'merge' | 'squash' = 'merge'): Promise<void> {
    const deadline = Date.now() + MERGE_PATIENCE_MS;
    for (;;) {
      try {
        await this.call('POST', `/repos/${repo}/pulls/${pull}/merge`, { Do: method });
        return;
      } catch (error) {
        // After any push Gitea checks for conflicts again. Only its words tell that from a refusal.
        const checking = error instanceof GiteaApiError && /try again later/i.test(error.message);
        if (!checking || Date.now() > deadline) throw error;
        await sleep(100);
      }
    }
  }
}
