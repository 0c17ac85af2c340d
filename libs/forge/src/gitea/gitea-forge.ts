import type { ForgeSettings } from '#config/settings';
import type { Budget } from '../budget.js';
import { checkSha, remoteOf } from '../common/names.js';
import { rememberLogin } from '../common/own-login.js';
import {
  commentReply,
  defaultBranchReply,
  identityReply,
  oldestFirst,
  withId,
} from '../common/replies.js';
import { statusBody } from '../common/status-body.js';
import {
  RECENT_PULLS,
  type CommitStatus,
  type Forge,
  type Pull,
  type PullRef,
  type WebhookRequest,
} from '../forge.js';
import { canWrite, isTeamMember, listTeamsOf } from './access.js';
import { GiteaClient, listOf, repoPath } from './client.js';
import { toHistory, toPull, toReviews } from './convert.js';
import { GiteaActions } from './gitea-actions.js';
import { GiteaIssues } from './gitea-issues.js';
import { findObstacles } from './merge-obstacles.js';
import * as replies from './replies.js';
import { readWebhook } from './webhook.js';

const DESCRIPTION_LIMIT = 255;

/** Gitea and Forgejo. */
export class GiteaForge implements Forge {
  readonly host: string;
  readonly botUser: string;
  /** Gitea sets none, but it slows down on long comments and sends each back as a webhook. */
  readonly commentLimit = 65_536;
  readonly actions: GiteaActions;
  readonly issues: GiteaIssues;
  readonly ownLogin: () => Promise<string>;
  private readonly client: GiteaClient;

  constructor(
    private readonly settings: ForgeSettings,
    timeoutMs: number,
    budget?: Budget,
  ) {
    this.host = new URL(settings.baseUrl).hostname;
    this.botUser = settings.user;
    this.client = new GiteaClient(settings, timeoutMs, budget);
    this.ownLogin = rememberLogin(
      settings.user,
      async () => (await this.client.get('/user', identityReply)).login,
    );
    this.issues = new GiteaIssues(this.client, this.ownLogin);
    this.actions = new GiteaActions(this.client);
  }

  readWebhook(request: WebhookRequest) {
    return readWebhook(request, this.settings.webhookSecret);
  }

  async gitRemote(repo: string) {
    return remoteOf(this.settings.baseUrl, repo, this.settings.user, this.settings.token);
  }

  /** Gitea has no rate limit of its own. */
  lastQuota() {
    return null;
  }

  async getPull({ repo, number }: PullRef) {
    return toPull(await this.client.get(repoPath(repo, 'pulls', number), replies.pullReply));
  }

  async listOpenPulls(repo: string) {
    const query = { state: 'open', sort: 'oldest' };
    const schema = listOf(replies.listedPullReply);
    const pulls = await this.client.getPages(repoPath(repo, 'pulls'), schema, query);
    return pulls.filter((pull) => pull !== null).map(toPull);
  }

  async listMergedPulls(repo: string) {
    const path = `${repoPath(repo, 'pulls')}?state=closed&sort=recentupdate&page=1&limit=${RECENT_PULLS}`;
    const pulls = await this.client.get(path, listOf(replies.listedPullReply));
    return pulls.flatMap((pull) => (pull?.merged ? toPull(pull) : []));
  }

  async getHistory({ repo, number }: PullRef) {
    // Without `page` the whole timeline comes back. With it, a page in the middle can be empty
    // and `X-Total-Count` counts only that page, so the end could not be found.
    const path = repoPath(repo, 'issues', number, 'timeline');
    return toHistory(await this.client.get(path, listOf(replies.timelineReply)));
  }

  async getDefaultBranch(repo: string) {
    return (await this.client.get(repoPath(repo), defaultBranchReply)).default_branch;
  }

  async getBranchHead(repo: string, branch: string) {
    return (await this.getBranch(repo, branch)).commit.id;
  }

  async listComments({ repo, number }: PullRef) {
    // This list ignores paging.
    const path = repoPath(repo, 'issues', number, 'comments');
    return oldestFirst(await this.client.get(path, listOf(commentReply)));
  }

  async listReviews({ repo, number }: PullRef) {
    const path = repoPath(repo, 'pulls', number, 'reviews');
    return toReviews(await this.client.getPages(path, listOf(replies.reviewReply)));
  }

  async findMergeObstacles(pull: Pull, isOwnStatus: (context: string) => boolean) {
    const statusPath = repoPath(pull.repo, 'commits', checkSha(pull.headSha), 'status');
    const [base, reviews, statuses] = await Promise.all([
      this.getBranch(pull.repo, pull.baseBranch),
      this.listReviews(pull),
      this.client.getPages(statusPath, replies.statusPageReply),
    ]);
    return findObstacles({ draft: pull.draft, base, reviews, statuses, isOwnStatus });
  }

  canWrite(repo: string, user: string) {
    return canWrite(this.client, repo, user);
  }

  listTeamsOf(repo: string, user: string) {
    return listTeamsOf(this.client, repo, user);
  }

  isTeamMember(repo: string, team: string, user: string) {
    return isTeamMember(this.client, repo, team, user);
  }

  async createComment({ repo, number }: PullRef, body: string) {
    const path = repoPath(repo, 'issues', number, 'comments');
    return (await this.client.post(path, { body }, withId)).id;
  }

  async setStatus(repo: string, sha: string, status: CommitStatus) {
    const path = repoPath(repo, 'statuses', checkSha(sha));
    await this.client.post(path, statusBody(status, DESCRIPTION_LIMIT), withId);
  }

  private async getBranch(repo: string, branch: string) {
    return this.client.get(repoPath(repo, 'branches', branch), replies.branchReply);
  }
}
