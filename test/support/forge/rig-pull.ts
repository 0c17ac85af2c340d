import { setTimeout as sleep } from 'node:timers/promises';
import { BOT, type PullChange, type SeenComment, type User, type Verdict } from './driver.js';
import type { Files } from './files.js';
import type { RigRepo } from './rig-repo.js';
import type { Delivery } from './webhook-relay.js';

export interface PullHead {
  repo: string;
  branch: string;
  agit: boolean;
}

/** The last argument of an act is who does it: the author by default, and bob for a review. */
export class RigPull {
  /** What `Forge` takes. */
  readonly ref: { repo: string; number: number };
  readonly branch: string;

  constructor(
    readonly repo: RigRepo,
    readonly number: number,
    readonly author: User,
    private readonly source: PullHead,
  ) {
    this.ref = { repo: repo.name, number };
    this.branch = source.branch;
  }

  read() {
    return this.repo.driver.getPull(this.repo.name, this.number);
  }

  async head(): Promise<string> {
    return (await this.read()).headSha;
  }

  /** Adds a commit. Like the next three, it returns the new head. */
  push(files: Files, user = this.author): Promise<string> {
    return this.rewrite(user, (tip) => this.repo.work.commit(tip, files, user));
  }

  /** Replaces the last commit, with a force-push. */
  amend(files: Files = {}, user = this.author): Promise<string> {
    return this.rewrite(user, (tip) => this.repo.work.commit(tip, files, user, { amend: true }));
  }

  /** Merges the base into the head. Throws on a conflict. */
  mergeBase(user = this.author): Promise<string> {
    return this.rewrite(user, async (tip) => this.repo.work.merge(tip, await this.baseTip(), user));
  }

  rebase(user = this.author): Promise<string> {
    return this.rewrite(user, async (tip) =>
      this.repo.work.rebase(tip, await this.baseTip(), user),
    );
  }

  /** Returns the comment's id. */
  async comment(body: string, user = this.author): Promise<number> {
    const { result } = await this.repo.act(
      () => this.repo.driver.comment(this.repo.name, this.number, body, user),
      ({ payload }, id) => payload.comment?.id === id,
    );
    return result;
  }

  async editComment(id: number, body: string, user = this.author): Promise<void> {
    // The forges keep whole seconds, so an edit in a comment's first second would not show.
    await sleep(1010 - (Date.now() % 1000));
    await this.repo.act(
      () => this.repo.driver.editComment(this.repo.name, id, body, user),
      ({ payload }) => payload.action === 'edited' && payload.comment?.id === id,
    );
  }

  /** Returns the review's id. */
  approve(user: User = 'bob'): Promise<number> {
    return this.review('approve', user);
  }

  requestChanges(user: User = 'bob'): Promise<number> {
    return this.review('request-changes', user);
  }

  async review(verdict: Verdict, user: User = 'bob'): Promise<number> {
    const { result } = await this.repo.act(
      () => this.repo.driver.review(this.repo.name, this.number, verdict, user),
      (delivery) => this.isEvent(delivery, /^(reviewed|submitted)$/),
    );
    return result;
  }

  /** Done by an administrator. Gitea sends no webhook for it. */
  dismiss(review: number): Promise<void> {
    return this.repo.driver.dismiss(this.repo.name, this.number, review);
  }

  async retarget(base: string, user = this.author): Promise<void> {
    if ((await this.read()).base !== base) await this.edit({ base }, /^edited$/, user);
  }

  markReady(user = this.author): Promise<void> {
    return this.edit({ draft: false }, /^(edited|ready_for_review)$/, user);
  }

  async close(user = this.author): Promise<void> {
    const { state } = await this.read();
    if (state === 'open') await this.edit({ state: 'closed' }, /^closed$/, user);
  }

  async reopen(user = this.author): Promise<void> {
    const { state } = await this.read();
    if (state !== 'open') await this.edit({ state: 'open' }, /^reopened$/, user);
  }

  async merge(
    user: User = 'alice',
    method: 'merge' | 'squash' | 'rebase' = 'merge',
  ): Promise<void> {
    const ref = `refs/heads/${(await this.read()).base}`;
    const mergeAndClose = () =>
      this.repo.act(
        () => this.repo.driver.merge(this.repo.name, this.number, method, user),
        (delivery) => this.isEvent(delivery, /^closed$/),
      );
    await this.repo.act(mergeAndClose, ({ payload }) => payload.ref === ref);
  }

  async label(...labels: string[]): Promise<void> {
    await this.repo.act(
      () => this.repo.driver.label(this.repo.name, this.number, labels),
      (delivery) => this.isEvent(delivery, /label/),
    );
  }

  comments(): Promise<SeenComment[]> {
    return this.repo.driver.listComments(this.repo.name, this.number);
  }

  /** The bodies of the bot's comments, oldest first. */
  async botComments(): Promise<string[]> {
    return (await this.comments()).filter(({ author }) => author === BOT).map(({ body }) => body);
  }

  /** The latest status of each context on the current head. */
  async statuses() {
    return this.repo.statuses(await this.head());
  }

  async setStatus(context: string, state: string, user: User = 'alice'): Promise<void> {
    await this.repo.setStatus(await this.head(), context, state, user);
  }

  follows(repo: string, branch: string): boolean {
    return !this.source.agit && this.source.repo === repo && this.branch === branch;
  }

  isEvent({ event, payload }: Delivery, action: RegExp): boolean {
    return (
      event.startsWith('pull_request') &&
      payload.pull_request.number === this.number &&
      action.test(payload.action)
    );
  }

  private async edit(change: PullChange, action: RegExp, user: User): Promise<void> {
    await this.repo.act(
      () => this.repo.driver.editPull(this.repo.name, this.number, change, user),
      (delivery) => this.isEvent(delivery, action),
    );
  }

  private async baseTip(): Promise<string> {
    return this.repo.head((await this.read()).base);
  }

  private async rewrite(user: User, build: (tip: string) => Promise<string>): Promise<string> {
    const { repo, branch, agit } = this.source;
    const ref = agit ? `refs/pull/${this.number}/head` : `refs/heads/${branch}`;
    const tip = await this.repo.work.fetch(repo, ref, user);
    if (!tip) throw new Error(`${repo} has no ${ref}`);
    const sha = await build(tip);
    if (sha === tip) return sha;
    if (agit) {
      const target = `refs/for/${(await this.read()).base}/${branch}`;
      await this.repo.act(
        () => this.repo.work.push(repo, sha, target, user, ['-o', 'force-push=true']),
        (delivery) => this.isEvent(delivery, /^synchro/),
      );
    } else {
      await this.repo.moveBranch(repo, branch, sha, user, [`--force-with-lease=${ref}:${tip}`]);
    }
    return sha;
  }
}
