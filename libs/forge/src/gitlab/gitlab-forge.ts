import { z } from 'zod';
import type { ForgeSettings } from '#config/settings';
import type { Budget } from '../budget.js';
import { whenRefused } from '../common/failures.js';
import { checkName, fullSha } from '../common/names.js';
import { rememberLogin } from '../common/own-login.js';
import { withId } from '../common/replies.js';
import {
  RECENT_PULLS,
  type CommitStatus,
  type Forge,
  type Pull,
  type PullRef,
  type WebhookRequest,
} from '../forge.js';
import { accessOf, isTeamMember, listTeamsOf } from './access.js';
import { ALL_PAGES, GitlabClient } from './client.js';
import { toComment, toHistory, toPull, withoutQuickActions } from './convert.js';
import { GitlabActions } from './gitlab-actions.js';
import { GitlabIssues } from './gitlab-issues.js';
import { findObstacles, readMergeFacts } from './merge-obstacles.js';
import { GitlabMergeTrains } from './merge-trains.js';
import { checkProject, projectPath } from './names.js';
import { getOwnUser, getProject, listNotes, listVersions } from './reads.js';
import * as replies from './replies.js';
import { listReviews } from './reviews.js';
import { setStatus } from './statuses.js';
import { readWebhook } from './webhook.js';

const branchReply = z.object({ commit: z.object({ id: fullSha }) });
const forkReply = z.object({ path_with_namespace: projectPath });

/** GitLab.com and self-managed GitLab. */
export class GitlabForge implements Forge {
  readonly host: string;
  readonly botUser: string;
  /** At four bytes a character, this stays below GitLab's megabyte. */
  readonly commentLimit = 200_000;
  readonly actions: GitlabActions;
  readonly issues: GitlabIssues;
  readonly queues: GitlabMergeTrains;
  readonly ownLogin: () => Promise<string>;
  private readonly client: GitlabClient;

  constructor(
    private readonly settings: ForgeSettings,
    timeoutMs: number,
    budget?: Budget,
  ) {
    this.host = new URL(settings.baseUrl).hostname;
    this.botUser = settings.user;
    this.client = new GitlabClient(settings, timeoutMs, budget);
    this.ownLogin = rememberLogin(
      settings.user,
      async () => (await getOwnUser(this.client)).username,
    );
    this.issues = new GitlabIssues(this.client);
    this.actions = new GitlabActions(this.client, this.ownLogin);
    this.queues = new GitlabMergeTrains(this.client);
  }

  readWebhook(request: WebhookRequest) {
    return readWebhook(request, this.settings.webhookSecret);
  }

  async gitRemote(repo: string) {
    const credentials = Buffer.from(`oauth2:${this.settings.token}`).toString('base64');
    return {
      url: `${this.settings.baseUrl}/${checkProject(repo)}.git`,
      authorization: `Basic ${credentials}`,
    };
  }

  lastQuota() {
    return this.client.quota;
  }

  async getPull({ repo, number }: PullRef) {
    checkProject(repo);
    const reply = await this.client.call('a merge request', replies.mergeRequestReply, (api) =>
      api.mergeRequests.show(repo, number),
    );
    return this.complete(reply, await getProject(this.client, repo));
  }

  async listOpenPulls(repo: string) {
    const project = await getProject(this.client, repo);
    const listed = await this.client.call('merge requests', replies.mergeRequestsReply, (api) =>
      api.mergeRequests.all({ ...ALL_PAGES, projectId: repo, state: 'opened', sort: 'asc' }),
    );
    const pulls: Pull[] = [];
    for (const reply of listed) pulls.push(await this.complete(reply, project));
    return pulls;
  }

  async listMergedPulls(repo: string) {
    const project = await getProject(this.client, repo);
    const page = { perPage: RECENT_PULLS, maxPages: 1 };
    const listed = await this.client.call('merge requests', replies.mergeRequestsReply, (api) =>
      api.mergeRequests.all({ ...page, projectId: repo, state: 'merged', orderBy: 'updated_at' }),
    );
    return listed.map((reply) => toPull(reply, project, ''));
  }

  async getHistory(pull: PullRef) {
    const notes = await listNotes(this.client, pull);
    const [events, versions] = await Promise.all([
      this.client.call('state events', z.array(replies.stateEventReply), (api) =>
        api.stateEvents.all(pull.repo, pull.number, ALL_PAGES),
      ),
      listVersions(this.client, pull),
    ]);
    return toHistory(notes, events, versions);
  }

  async getDefaultBranch(repo: string) {
    return (await getProject(this.client, repo)).default_branch;
  }

  async getBranchHead(repo: string, branch: string) {
    const { commit } = await this.client.call('a branch', branchReply, (api) =>
      api.branches.show(checkProject(repo), checkName(branch)),
    );
    return commit.id;
  }

  async listComments(pull: PullRef) {
    return (await listNotes(this.client, pull)).filter(({ system }) => !system).map(toComment);
  }

  async listReviews(pull: PullRef) {
    return listReviews(this.client, pull, await this.ownLogin());
  }

  async findMergeObstacles(pull: Pull, isOwnStatus: (context: string) => boolean) {
    const facts = await readMergeFacts(this.client, pull);
    return findObstacles({ ...facts, reviews: await this.listReviews(pull) }, isOwnStatus);
  }

  async canWrite(repo: string, user: string) {
    return (await accessOf(this.client, repo, user)) === 'write';
  }

  isTeamMember(repo: string, team: string, user: string) {
    return isTeamMember(this.client, repo, team, user);
  }

  listTeamsOf(repo: string, user: string) {
    return listTeamsOf(this.client, repo, user);
  }

  async createComment({ repo, number }: PullRef, body: string) {
    const note = await this.client.call('a note', withId, (api) =>
      api.notes.create(checkProject(repo), number, withoutQuickActions(body)),
    );
    return note.id;
  }

  setStatus(repo: string, sha: string, status: CommitStatus) {
    return setStatus(this.client, repo, sha, status);
  }

  /** A fork that is private or deleted has no name. */
  private async complete(reply: replies.MergeRequestReply, project: replies.ProjectReply) {
    const { source_project_id: sourceId } = reply;
    if (sourceId === project.id) return toPull(reply, project, project.path_with_namespace);
    const fork =
      sourceId === null
        ? null
        : await this.client
            .call('a fork', forkReply, (api) => api.projects.show(sourceId))
            .catch(whenRefused([403, 404], null));
    return toPull(reply, project, fork?.path_with_namespace ?? '');
  }
}
