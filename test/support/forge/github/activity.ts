import { createHmac, randomUUID } from 'node:crypto';
import type { WebhookTarget } from '../forge-rig.js';
import { forward } from '../forward.js';
import { git } from '../git.js';
import { commentJson, pullJson, repoJson } from './json.js';
import { mergeIntoBase } from './merging.js';
import { type Comment, now, type Pull, type Repo, type Site, tipOf } from './model.js';

const NO_COMMIT = '0'.repeat(40);

/** What follows from an act on the stand-in: records, moved pulls and webhooks. */
export class Activity {
  private tail: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly site: Site,
    private readonly hook: WebhookTarget,
  ) {}

  /** Runs one change of refs at a time, so that each is put down to the right user. */
  changeRefs<T>(repo: Repo, user: string, change: () => Promise<T>): Promise<T> {
    const done = this.tail.then(async () => {
      const result = await change();
      await this.noticeRefs(repo, user);
      return result;
    });
    this.tail = done.catch(() => {});
    return done;
  }

  /** Brings the tip of the pull's branch into the base repository. */
  async takeHead(pull: Pull): Promise<void> {
    const sha = tipOf(pull.headRepo, pull.branch);
    if (!sha) throw new Error(`${pull.headRepo.name} has no branch ${pull.branch}`);
    const refspec = `+refs/heads/${pull.branch}:refs/pull/${pull.number}/head`;
    await git(pull.repo.dir, ['fetch', '--no-tags', pull.headRepo.dir, refspec]);
    pull.headSha = sha;
  }

  record(pull: Pull, event: string, actor: string, commitId: string | null = null): void {
    pull.events.push({ id: this.site.nextId(), event, actor, commitId });
  }

  async close(pull: Pull, state: 'closed' | 'merged', user: string): Promise<void> {
    pull.state = state;
    this.record(pull, 'closed', user);
    await this.announcePull(pull, 'closed', user);
  }

  merge(pull: Pull, method: string, user: string): Promise<void> {
    return this.changeRefs(pull.repo, user, async () => {
      await mergeIntoBase(pull, method, user);
      this.record(pull, 'merged', user);
      await this.close(pull, 'merged', user);
    });
  }

  async comment(pull: Pull, body: string, author: string): Promise<Comment> {
    const createdAt = now();
    const comment = {
      id: this.site.nextId(),
      author,
      body,
      createdAt,
      updatedAt: createdAt,
      reactions: new Set<string>(),
      minimized: false,
    };
    pull.comments.push(comment);
    await this.announceComment(pull, comment, 'created', author);
    return comment;
  }

  announceComment(pull: Pull, comment: Comment, action: string, user: string): Promise<void> {
    pull.updatedAt = now();
    const { number, html_url } = pullJson(this.site, pull);
    const issue = { number, pull_request: { html_url } };
    const fields = { action, issue, comment: commentJson(comment) };
    return this.deliver(pull.repo, 'issue_comment', user, fields);
  }

  announcePull(pull: Pull, action: string, user: string, event = 'pull_request'): Promise<void> {
    pull.updatedAt = now();
    const number = event === 'pull_request' ? pull.number : undefined;
    const fields = { action, number, pull_request: pullJson(this.site, pull) };
    return this.deliver(pull.repo, event, user, fields);
  }

  private async noticeRefs(repo: Repo, user: string): Promise<void> {
    const format = '--format=%(refname) %(objectname)';
    const listing = await git(repo.dir, ['for-each-ref', format, 'refs/heads', 'refs/tags']);
    const old = repo.refs;
    const lines = listing.split('\n').filter(Boolean);
    repo.refs = new Map(lines.map((line) => line.split(' ') as [string, string]));
    for (const ref of new Set([...old.keys(), ...repo.refs.keys()])) {
      const [before = NO_COMMIT, after = NO_COMMIT] = [old.get(ref), repo.refs.get(ref)];
      if (before === after) continue;
      await this.deliver(repo, 'push', user, { ref, before, after, deleted: after === NO_COMMIT });
      for (const pull of this.openPullsFrom(repo, ref)) await this.followBranch(pull, user);
    }
  }

  private openPullsFrom(repo: Repo, ref: string): Pull[] {
    return [...this.site.repos.values()]
      .flatMap(({ pulls }) => pulls)
      .filter((pull) => pull.state === 'open' && pull.headRepo === repo)
      .filter((pull) => `refs/heads/${pull.branch}` === ref);
  }

  private async followBranch(pull: Pull, user: string): Promise<void> {
    if (!tipOf(pull.headRepo, pull.branch)) return this.close(pull, 'closed', user);
    const before = pull.headSha;
    await this.takeHead(pull);
    const lost = await git(pull.repo.dir, ['rev-list', '-1', before, `^${pull.headSha}`]);
    if (lost) this.record(pull, 'head_ref_force_pushed', user, pull.headSha);
    await this.announcePull(pull, 'synchronize', user);
  }

  async deliver(repo: Repo, event: string, user: string, fields: object): Promise<void> {
    if (!repo.hasWebhook) return;
    const payload = { ...fields, repository: repoJson(this.site, repo), sender: { login: user } };
    const body = Buffer.from(JSON.stringify(payload));
    const signature = createHmac('sha256', this.hook.secret).update(body).digest('hex');
    const headers = {
      'content-type': 'application/json',
      'x-github-event': event,
      'x-github-delivery': randomUUID(),
      'x-hub-signature-256': `sha256=${signature}`,
    };
    await forward(this.hook.url, 'POST', headers, body);
  }
}
