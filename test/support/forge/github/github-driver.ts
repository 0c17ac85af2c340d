import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ACCESS, type ForgeDriver, OWNER } from '../driver.js';
import type { WebhookTarget } from '../forge-rig.js';
import { git } from '../git.js';
import { type LoopbackServer, serve } from '../loopback.js';
import { Activity } from './activity.js';
import { App, APP_BOT } from './app.js';
import { serveGit } from './git-http.js';
import { MergeQueue, type QueueOptions } from './merge-queue.js';
import { commentOf, now, type Pull, type Repo, type Site } from './model.js';
import { serveApi } from './rest-api.js';

const REVIEW_STATES = {
  approve: 'APPROVED',
  'request-changes': 'CHANGES_REQUESTED',
  comment: 'COMMENTED',
} as const;

/** The bot and git reach the stand-in over HTTP. What people do on its pages is done here. */
export class GithubDriver implements ForgeDriver {
  private constructor(
    readonly site: Site,
    private readonly activity: Activity,
    private readonly server: LoopbackServer,
    private readonly dir: string,
  ) {}

  static async start(hook: WebhookTarget, pageSize: number): Promise<GithubDriver> {
    // GitHub's ids have outgrown 32 bits.
    let lastId = 2 ** 32;
    const tokens = new Map<string, string>();
    for (const user of Object.keys(ACCESS)) tokens.set(user, randomBytes(20).toString('hex'));
    const site: Site = {
      url: '',
      pageSize,
      tokens,
      repos: new Map(),
      teams: new Map(),
      nextId: () => ++lastId,
    };
    const activity = new Activity(site, hook);
    const server = await serve((request, body, response) => {
      const handle = request.url?.startsWith('/api/') ? serveApi : serveGit;
      return handle(site, activity, request, body, response);
    });
    site.url = server.url;
    const dir = await mkdtemp(join(tmpdir(), 'planlock-github-'));
    return new GithubDriver(site, activity, server, dir);
  }

  get url() {
    return this.site.url;
  }

  tokenOf(user) {
    return this.site.tokens.get(user)!;
  }

  /** Installs a GitHub App on the organisation. */
  installApp(): App {
    return (this.site.app = new App());
  }

  /** From now on, the branch takes pulls only through this queue. */
  requireQueue(name: string, branch: string, options?: QueueOptions): MergeQueue {
    return new MergeQueue(this.site, this.activity, this.repo(name), branch, options);
  }

  async createTeam(name, members) {
    this.site.teams.set(name, members);
  }

  async createRepo(name, fill) {
    const repo = await this.addRepo(`${OWNER}/${name}`, ['init', '--initial-branch=main']);
    for (const [user, access] of Object.entries(ACCESS)) if (access) repo.access.set(user, access);
    repo.access.set(APP_BOT, 'write');
    await fill();
    repo.hasWebhook = true;
  }

  async fork(name, user) {
    const fork = await this.addRepo(name.replace(OWNER, user), ['clone', this.repo(name).dir]);
    fork.access.set(user, 'write');
    fork.refs = new Map(this.repo(name).refs);
    return fork.name;
  }

  async setAccess(name, user, access) {
    this.repo(name).access.set(user, access);
  }

  async protect(name, branch, protection) {
    this.repo(name).protections.set(branch, protection);
  }

  async setStatus(name, sha, status) {
    const { statuses } = this.repo(name);
    statuses.set(sha, (statuses.get(sha) ?? new Map()).set(status.context, status));
  }

  async listStatuses(name, sha) {
    return [...(this.repo(name).statuses.get(sha)?.values() ?? [])];
  }

  openPull(name, { headRepo, ...wanted }, author) {
    const repo = this.repo(name);
    return this.activity.changeRefs(repo, author, async () => {
      const pull = {
        ...wanted,
        repo,
        number: repo.pulls.length + 1,
        author,
        state: 'open',
        headRepo: this.repo(headRepo),
        labels: [],
        comments: [],
        reviews: [],
        threads: [],
        checkRuns: [],
        isSigned: false,
        events: [],
      } as unknown as Pull;
      await this.activity.takeHead(pull);
      repo.pulls.push(pull);
      await this.activity.announcePull(pull, 'opened', author);
      return pull.number;
    });
  }

  async getPull(name, number) {
    const { state, headSha, base } = this.pull(name, number);
    return { state, headSha, base };
  }

  async editPull(name, number, change, user) {
    const pull = this.pull(name, number);
    if (pull.state === 'merged') throw new Error('A merged pull cannot be changed');
    if (change.state === 'closed') return this.activity.close(pull, 'closed', user);
    if (change.state === 'open') await this.activity.takeHead(pull);
    Object.assign(pull, change);
    const action = change.state ? 'reopened' : 'ready_for_review';
    this.activity.record(pull, change.base ? 'base_ref_changed' : action, user);
    await this.activity.announcePull(pull, change.base ? 'edited' : action, user);
  }

  merge(name, number, method, user) {
    return this.activity.merge(this.pull(name, number), method, user);
  }

  async comment(name, number, body, user) {
    return (await this.activity.comment(this.pull(name, number), body, user)).id;
  }

  async editComment(name, id, body, user) {
    for (const pull of this.repo(name).pulls) {
      const comment = pull.comments.find((candidate) => candidate.id === id);
      if (!comment) continue;
      Object.assign(comment, { body, updatedAt: now() });
      await this.activity.announceComment(pull, comment, 'edited', user);
    }
  }

  async listComments(name, number) {
    return this.pull(name, number).comments.map(({ id, author, body }) => ({ id, author, body }));
  }

  async review(name, number, verdict, author) {
    const pull = this.pull(name, number);
    if (author === pull.author && verdict !== 'comment') {
      throw new Error('An author cannot give a verdict on their own pull');
    }
    const id = this.site.nextId();
    pull.reviews.push({ id, author, state: REVIEW_STATES[verdict], commitId: pull.headSha });
    await this.activity.announcePull(pull, 'submitted', author, 'pull_request_review');
    return id;
  }

  async label(name, number, labels) {
    const pull = Object.assign(this.pull(name, number), { labels });
    await this.activity.announcePull(pull, labels.length > 0 ? 'labeled' : 'unlabeled', 'alice');
  }

  async listReactions(name, id) {
    return [...commentOf(this.repo(name), id)!.reactions];
  }

  async isFolded(name, id) {
    return commentOf(this.repo(name), id)!.minimized;
  }

  async dismiss(name, number, id) {
    const pull = this.pull(name, number);
    pull.reviews.find((review) => review.id === id)!.state = 'DISMISSED';
    this.activity.record(pull, 'review_dismissed', 'admin');
    await this.activity.announcePull(pull, 'dismissed', 'admin', 'pull_request_review');
  }

  async stop() {
    await this.server.close();
    await rm(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  private async addRepo(name: string, gitCommand: string[]): Promise<Repo> {
    const id = this.site.nextId();
    const dir = join(this.dir, `${id}.git`);
    await git(this.dir, [...gitCommand, '--bare', '--template=', dir]);
    const repo: Repo = {
      id,
      name,
      dir,
      hasWebhook: false,
      access: new Map(),
      refs: new Map(),
      protections: new Map(),
      rules: new Map(),
      statuses: new Map(),
      pulls: [],
    };
    this.site.repos.set(name, repo);
    return repo;
  }

  repo(name: string): Repo {
    return this.site.repos.get(name)!;
  }

  pull(name: string, number: number): Pull {
    return this.repo(name).pulls[number - 1];
  }
}
