import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { BOT_SCOPES, type GiteaAdmin } from '#cli/demo/gitea/gitea-admin';
import type { GiteaUser } from '#cli/demo/gitea/gitea-user';
import { type LocalGitea, startLocalGitea } from '#cli/demo/gitea/local-gitea';
import { tools } from '../../tools.js';
import { ACCESS, BOT, type ForgeDriver, OWNER, type User } from '../driver.js';
import type { WebhookTarget } from '../forge-rig.js';

const REVIEW_EVENTS = {
  approve: 'APPROVED',
  'request-changes': 'REQUEST_CHANGES',
  comment: 'COMMENT',
} as const;

export class GiteaDriver implements ForgeDriver {
  readonly url: string;
  readonly admin: GiteaAdmin;
  readonly users = {} as Record<User, GiteaUser>;

  private constructor(
    private readonly gitea: LocalGitea,
    private readonly dir: string,
    private readonly hook: WebhookTarget,
  ) {
    this.url = gitea.baseUrl;
    this.admin = gitea.admin;
  }

  static async start(hook: WebhookTarget, pageSize: number): Promise<GiteaDriver> {
    const dir = await mkdtemp(join(tmpdir(), 'planlock-gitea-'));
    const gitea = await startLocalGitea({ binary: tools.gitea, dir, pageSize });
    const driver = new GiteaDriver(gitea, dir, hook);
    await driver.admin.createOrg(OWNER);
    for (const name of Object.keys(ACCESS)) {
      const options = name === BOT ? { scopes: BOT_SCOPES } : {};
      driver.users[name] = await driver.admin.createUser(name, options);
    }
    return driver;
  }

  tokenOf(user) {
    return this.users[user].token;
  }

  createTeam(name, members) {
    // Gitea shows a team's members only to its members.
    return this.admin.createTeam(OWNER, name, [...members, BOT]);
  }

  async createRepo(name, fill) {
    const repo = await this.admin.createRepo(OWNER, name);
    for (const [user, access] of Object.entries(ACCESS)) {
      if (access) await this.setAccess(repo, user, access);
    }
    await fill();
    // Gitea takes a push in afterwards, and has no pulls while it thinks the repository empty.
    const isFilled = async () => !((await this.admin.call('GET', `/repos/${repo}`)) as any).empty;
    await vi.waitUntil(isFilled, { timeout: 60_000, interval: 20 });
    await this.admin.addWebhook(repo, this.hook.url, this.hook.secret);
  }

  async fork(repo, user) {
    return ((await this.users[user].call('POST', `/repos/${repo}/forks`, {})) as any).full_name;
  }

  setAccess(repo, user, access) {
    return this.admin.addCollaborator(repo, user, access);
  }

  protect(repo, branch, protection) {
    return this.admin.protectBranch(repo, branch, protection);
  }

  async setStatus(repo, sha, status, user) {
    await this.users[user].call('POST', `/repos/${repo}/statuses/${sha}`, status);
  }

  listStatuses(repo, sha) {
    return this.users.alice.listStatuses(repo, sha);
  }

  async openPull(repo, { headRepo, branch, base, draft }, user) {
    const head = headRepo === repo ? branch : `${headRepo.split('/')[0]}:${branch}`;
    return (await this.users[user].openPull(repo, { head, base, title: titleOf(draft) })).number;
  }

  async getPull(repo, number) {
    const pull = (await this.admin.call('GET', `/repos/${repo}/pulls/${number}`)) as any;
    const state = pull.merged ? 'merged' : pull.state;
    return { state, headSha: pull.head.sha, base: pull.base.ref };
  }

  editPull(repo, number, { draft, ...change }, user) {
    const title = draft === undefined ? undefined : titleOf(draft);
    return this.users[user].editPull(repo, number, { ...change, title });
  }

  merge(repo, number, method, user) {
    return this.users[user].merge(repo, number, method);
  }

  comment(repo, number, body, user) {
    return this.users[user].comment(repo, number, body);
  }

  async editComment(repo, id, body, user) {
    await this.users[user].call('PATCH', `/repos/${repo}/issues/comments/${id}`, { body });
  }

  listComments(repo, number) {
    return this.users.alice.listComments(repo, number);
  }

  review(repo, number, verdict, user) {
    return this.users[user].review(repo, number, REVIEW_EVENTS[verdict]);
  }

  async label(repo, number, labels) {
    const ids: number[] = [];
    for (const name of labels) {
      const label = { name, color: '#00aabb' };
      ids.push(((await this.admin.call('POST', `/repos/${repo}/labels`, label)) as any).id);
    }
    await this.users.alice.call('PUT', `/repos/${repo}/issues/${number}/labels`, { labels: ids });
  }

  async listReactions(repo, id) {
    const path = `/repos/${repo}/issues/comments/${id}/reactions`;
    return (((await this.admin.call('GET', path)) as any[]) ?? []).map(({ content }) => content);
  }

  async isFolded(repo, id) {
    const { body } = (await this.admin.call('GET', `/repos/${repo}/issues/comments/${id}`)) as any;
    return body.startsWith('<details>');
  }

  dismiss(repo, number, review) {
    return this.admin.dismissReview(repo, number, review);
  }

  async stop() {
    await this.gitea.stop();
    await rm(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

function titleOf(draft: boolean): string {
  return draft ? 'WIP: A change' : 'A change';
}
