import type { Access, ForgeDriver, Protection, SeenStatus, User } from './driver.js';
import type { Files } from './files.js';
import { type PullHead, RigPull } from './rig-pull.js';
import type { Delivery, DeliveryMatch, WebhookRelay } from './webhook-relay.js';
import type { WorkCopy } from './work-copy.js';

export interface PullOptions {
  /** Committed to the head first. */
  files?: Files;
  author?: User;
  /** A new name by default. A new branch starts at the base. */
  branch?: string;
  base?: string;
  draft?: boolean;
  /** `agit` pushes to `refs/for/`, which only Gitea has. */
  via?: 'branch' | 'fork' | 'agit';
}

/**
 * A private repository whose default branch is `main`. An act resolves once its webhooks have
 * reached the relay, so the relay's mode at the time of the call is the one that they meet.
 */
export class RigRepo {
  private readonly pulls: RigPull[] = [];
  private readonly forks = new Map<User, Promise<string>>();
  private branchCount = 0;

  constructor(
    /** `acme/...` */
    readonly name: string,
    /** As Planlock knows it: the host, without port, and the name. */
    readonly id: string,
    readonly driver: ForgeDriver,
    readonly work: WorkCopy,
    private readonly relay: WebhookRelay,
    /** Counts the comments and statuses that the bot has sent. */
    readonly botWrites: () => number,
  ) {}

  async head(branch = 'main'): Promise<string> {
    const sha = await this.work.fetch(this.name, `refs/heads/${branch}`, 'alice');
    if (!sha) throw new Error(`${this.name} has no branch ${branch}`);
    return sha;
  }

  /** Commits and pushes, and returns the commit. A new branch starts at `main`. */
  async push(branch: string, files: Files, user: User = 'alice'): Promise<string> {
    const sha = await this.commitOn(this.name, branch, 'main', files, user);
    await this.moveBranch(this.name, branch, sha, user);
    return sha;
  }

  /** Makes or moves a branch, to a commit that the rig has made or read. */
  async forcePush(branch: string, sha: string, user: User = 'alice'): Promise<void> {
    await this.moveBranch(this.name, branch, sha, user, ['--force']);
  }

  async deleteBranch(branch: string, user: User = 'alice'): Promise<void> {
    await this.moveBranch(this.name, branch, null, user);
  }

  async tag(name: string, sha: string): Promise<void> {
    const ref = `refs/tags/${name}`;
    await this.act(
      () => this.work.push(this.name, sha, ref, 'alice'),
      ({ payload }) => payload.ref === ref,
    );
  }

  async openPull(options: PullOptions = {}): Promise<RigPull> {
    const { files, author = 'alice', base = 'main', draft = false, via = 'branch' } = options;
    const branch = options.branch ?? `change-${++this.branchCount}`;
    const headRepo = via === 'fork' ? await this.forkOf(author) : this.name;
    const head: PullHead = { repo: headRepo, branch, agit: via === 'agit' };
    const commit = () => this.commitOn(headRepo, branch, base, files ?? {}, author);

    let number: number;
    if (head.agit) {
      const sha = await commit();
      const title = ['-o', `title=${draft ? 'WIP: ' : ''}A change`];
      const { delivery } = await this.act(
        () => this.work.push(this.name, sha, `refs/for/${base}/${branch}`, author, title),
        ({ payload }) => payload.action === 'opened' && payload.pull_request.head.sha === sha,
      );
      number = delivery.payload.number;
    } else {
      if (files || !options.branch) await this.moveBranch(headRepo, branch, await commit(), author);
      ({ result: number } = await this.act(
        () => this.driver.openPull(this.name, { headRepo, branch, base, draft }, author),
        ({ payload }, opened) => payload.action === 'opened' && payload.number === opened,
      ));
    }
    const pull = new RigPull(this, number, author, head);
    this.pulls.push(pull);
    return pull;
  }

  /** Writers can still push to the branch; the rule only holds back merges. */
  protect(branch: string, protection: Protection): Promise<void> {
    return this.driver.protect(this.name, branch, protection);
  }

  setAccess(user: User, access: Access): Promise<void> {
    return this.driver.setAccess(this.name, user, access);
  }

  setStatus(sha: string, context: string, state: string, user: User = 'alice'): Promise<void> {
    const status = { context, state, description: `Set by ${user}` };
    return this.driver.setStatus(this.name, sha, status, user);
  }

  /** The latest status of each context. */
  async statuses(sha: string): Promise<Record<string, Omit<SeenStatus, 'context'>>> {
    const statuses = await this.driver.listStatuses(this.name, sha);
    return Object.fromEntries(statuses.map(({ context, ...status }) => [context, status]));
  }

  deliveries(): Delivery[] {
    return this.relay.deliveries.filter(({ repo }) => repo === this.name);
  }

  /** Does something on the forge, and waits for the webhook that reports it. */
  async act<T>(action: () => Promise<T>, reports: (delivery: Delivery, result: T) => boolean) {
    const since = this.relay.deliveries.length;
    const result = await action();
    return { result, delivery: await this.arrival((delivery) => reports(delivery, result), since) };
  }

  /** Pushes to a branch of this repository or of a fork. A null commit deletes the branch. */
  async moveBranch(
    repo: string,
    branch: string,
    sha: string | null,
    user: User,
    options: string[] = [],
  ): Promise<void> {
    const since = this.relay.deliveries.length;
    const ref = `refs/heads/${branch}`;
    const moved = await this.findMovedPulls(repo, branch, sha);
    if (!(await this.work.push(repo, sha, ref, user, options))) return;
    if (repo === this.name) {
      await this.arrival(({ event, payload }) => {
        if (event === 'delete') return sha === null && payload.ref === branch;
        return payload.ref === ref && payload.after === (sha ?? '0'.repeat(40));
      }, since);
    }
    for (const pull of moved) {
      await this.arrival((delivery) => pull.isEvent(delivery, sha ? /^synchro/ : /^closed/), since);
    }
  }

  private async findMovedPulls(repo: string, branch: string, sha: string | null) {
    const moved: RigPull[] = [];
    for (const pull of this.pulls.filter((candidate) => candidate.follows(repo, branch))) {
      const { state, headSha } = await pull.read();
      if (state === 'open' && headSha !== sha) moved.push(pull);
    }
    return moved;
  }

  private arrival(match: DeliveryMatch, since: number): Promise<Delivery> {
    return this.relay.waitFor((delivery) => delivery.repo === this.name && match(delivery), since);
  }

  private async commitOn(repo: string, branch: string, base: string, files: Files, user: User) {
    const parent = await this.work.fetch(repo, `refs/heads/${branch}`, user);
    return this.work.commit(parent ?? (await this.head(base)), files, user);
  }

  private forkOf(user: User): Promise<string> {
    const fork = this.forks.get(user) ?? this.driver.fork(this.name, user);
    this.forks.set(user, fork);
    return fork;
  }
}
