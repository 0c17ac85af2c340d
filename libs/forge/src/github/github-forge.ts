import type { ForgeSettings } from '#config/settings';
import type { Budget } from '../budget.js';
import { unseenTeam, whenRefused } from '../common/failures.js';
import { checkName, checkSha, remoteOf, splitRepo } from '../common/names.js';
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
  ForgeRefusedError,
  type Pull,
  type PullRef,
  type WebhookRequest,
} from '../forge.js';
import { connectBot } from './bot.js';
import type { GithubClient, Tokens } from './client.js';
import { givesVerdict, toHistory, toObstacles, toPull, toReviews } from './convert.js';
import { GithubActions } from './github-actions.js';
import { GithubIssues } from './github-issues.js';
import type { GithubApp } from './github-app.js';
import { readMergeFacts } from './merge-facts.js';
import { blockedBy, explainBlock } from './merge-obstacles.js';
import { GithubMergeQueues } from './merge-queues.js';
import * as replies from './replies.js';
import { REPO } from './routes.js';
import { listTeamsOf } from './teams.js';
import { readWebhook } from './webhook.js';

const DESCRIPTION_LIMIT = 140;
const PULL = `${REPO}/pulls/{number}`;
const ISSUE = `${REPO}/issues/{number}`;
const TEAM = '/orgs/{org}/teams/{team}';

/** github.com and GitHub Enterprise Server, with a token or as an App. */
export class GithubForge implements Forge {
  readonly host: string;
  readonly app: GithubApp | undefined;
  readonly commentLimit = 65_536;
  readonly actions: GithubActions;
  readonly issues: GithubIssues;
  readonly queues: GithubMergeQueues;
  private readonly client: GithubClient;
  private readonly tokens: Tokens;
  private readonly tokenOwner: () => Promise<string>;

  constructor(
    private readonly settings: ForgeSettings,
    timeoutMs: number,
    budget?: Budget,
  ) {
    this.host = new URL(settings.baseUrl).hostname;
    const bot = connectBot(settings, timeoutMs, budget);
    this.app = bot.app;
    this.tokens = bot.tokens;
    this.client = bot.client;
    this.tokenOwner = rememberLogin(
      settings.user,
      async () => (await this.client.call('GET /user', {}, identityReply)).login,
    );
    this.issues = new GithubIssues(this.client, (repo) => this.ownLogin(repo));
    this.actions = new GithubActions(this.client);
    this.queues = new GithubMergeQueues(this.client, this);
  }

  get botUser() {
    return this.app?.botUser ?? this.settings.user;
  }

  async ownLogin(repo: string) {
    if (!this.app) return this.tokenOwner();
    // An App learns its own name with its first token.
    await this.gitRemote(repo);
    return this.botUser;
  }

  readWebhook(request: WebhookRequest) {
    return readWebhook(request, this.settings.webhookSecret);
  }

  async gitRemote(repo: string) {
    const token = await this.tokens.get(splitRepo(repo));
    return remoteOf(this.settings.baseUrl, repo, 'x-access-token', token);
  }

  lastQuota() {
    return this.client.quota;
  }

  async getPull(pull: PullRef) {
    return toPull(await this.client.call(`GET ${PULL}`, paramsOf(pull), replies.pullReply));
  }

  async listOpenPulls(repo: string) {
    const params = { ...splitRepo(repo), state: 'open', sort: 'created', direction: 'asc' };
    return (await this.client.getPages(`GET ${REPO}/pulls`, params, replies.pullReply)).map(toPull);
  }

  async listMergedPulls(repo: string) {
    const query = { state: 'closed', sort: 'updated', direction: 'desc', per_page: RECENT_PULLS };
    const params = { ...splitRepo(repo), ...query };
    const pulls = await this.client.call(`GET ${REPO}/pulls`, params, replies.pullReply.array());
    return pulls.map(toPull).filter(({ state }) => state === 'merged');
  }

  async getHistory(pull: PullRef) {
    const route = `GET ${ISSUE}/events`;
    return toHistory(await this.client.getPages(route, paramsOf(pull), replies.eventReply));
  }

  async getDefaultBranch(repo: string) {
    return (await this.client.call(`GET ${REPO}`, splitRepo(repo), defaultBranchReply))
      .default_branch;
  }

  async getBranchHead(repo: string, branch: string) {
    const params = { ...splitRepo(repo), branch: checkName(branch) };
    const route = `GET ${REPO}/branches/{branch}`;
    return (await this.client.call(route, params, replies.branchReply)).commit.sha;
  }

  async listComments(pull: PullRef) {
    const route = `GET ${ISSUE}/comments`;
    return oldestFirst(await this.client.getPages(route, paramsOf(pull), commentReply));
  }

  async listReviews(pull: PullRef) {
    const route = `GET ${PULL}/reviews`;
    const reviews = await this.client.getPages(route, paramsOf(pull), replies.reviewReply);
    const verdicts = reviews.filter(givesVerdict);
    const writers = new Set<string>();
    // One at a time, because GitHub limits concurrent requests.
    for (const user of new Set(verdicts.map((review) => review.user))) {
      if (await this.canWrite(pull.repo, user)) writers.add(user);
    }
    return toReviews(verdicts, writers);
  }

  async findMergeObstacles(pull: Pull, isOwnStatus: (context: string) => boolean) {
    const reply = await this.client.call(`GET ${PULL}`, paramsOf(pull), replies.mergeStateReply);
    if (reply.state !== 'open' || reply.draft || reply.mergeable_state !== 'blocked') {
      return toObstacles(reply);
    }
    try {
      const reviews = await this.listReviews(pull);
      return explainBlock(await readMergeFacts(this.client, reply, reviews), isOwnStatus);
    } catch (error) {
      if (!(error instanceof ForgeRefusedError)) throw error;
      return [blockedBy(`something that the bot may not read: ${error.message}`)];
    }
  }

  async canWrite(repo: string, user: string) {
    const params = { ...splitRepo(repo), user: checkName(user) };
    const reply = await this.client
      .call(`GET ${REPO}/collaborators/{user}/permission`, params, replies.permissionReply)
      .catch(whenRefused([404], null));
    // The maintain role reads as `write` here, and triage as `read`.
    return reply?.permission === 'write' || reply?.permission === 'admin';
  }

  async listTeamsOf(repo: string, user: string) {
    return listTeamsOf(this.client, { org: splitRepo(repo).owner, user });
  }

  async isTeamMember(repo: string, team: string, user: string) {
    const params = { org: splitRepo(repo).owner, team: checkName(team) };
    const membership = await this.client
      .call(
        `GET ${TEAM}/memberships/{user}`,
        { ...params, user: checkName(user) },
        replies.membershipReply,
      )
      .catch(whenRefused([404], null));
    if (membership) return membership.state === 'active';
    // A team that the bot cannot see gives the same 404.
    const seen = await this.client
      .call(`GET ${TEAM}`, params, withId)
      .catch(whenRefused([404], null));
    if (!seen) throw unseenTeam(params.org, team);
    return false;
  }

  async createComment(pull: PullRef, body: string) {
    const params = { ...paramsOf(pull), body };
    return (await this.client.call(`POST ${ISSUE}/comments`, params, withId)).id;
  }

  async setStatus(repo: string, sha: string, status: CommitStatus) {
    const body = statusBody(status, DESCRIPTION_LIMIT);
    const params = { ...splitRepo(repo), sha: checkSha(sha), ...body };
    await this.client.call(`POST ${REPO}/statuses/{sha}`, params, withId);
  }
}

function paramsOf({ repo, number }: PullRef) {
  return { ...splitRepo(repo), number };
}
