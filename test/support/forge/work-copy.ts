import { mkdir } from 'node:fs/promises';
import type { ForgeDriver, User } from './driver.js';
import { type Files, writeFiles } from './files.js';
import { git } from './git.js';

/** The clone in which the rig's users make commits, one at a time. */
export class WorkCopy {
  private tail: Promise<unknown>;
  private commits = 0;

  constructor(
    private readonly dir: string,
    private readonly driver: ForgeDriver,
  ) {
    this.tail = mkdir(dir).then(() => git(dir, ['init', '--quiet', '--template=']));
  }

  /** Fetches a ref or a full commit id, and returns its commit. Null if there is no such ref. */
  fetch(repo: string, ref: string, user: User): Promise<string | null> {
    return this.inTurn(async () => {
      try {
        await this.remote('fetch', repo, ref, user);
      } catch (error) {
        if (/couldn't find remote ref/.test(String(error))) return null;
        throw error;
      }
      return git(this.dir, ['rev-parse', 'FETCH_HEAD']);
    });
  }

  /** A null commit deletes the ref. Returns whether anything changed. */
  async push(repo: string, sha: string | null, ref: string, user: User, options: string[] = []) {
    const refspec = `${sha ?? ''}:${ref}`;
    const report = await this.remote('push', repo, refspec, user, ['--porcelain', ...options]);
    return !report.includes('[up to date]');
  }

  /** Each commit gets its own message, so the same change made twice gives two commits. */
  commit(parent: string | null, files: Files, user: User, { amend = false } = {}): Promise<string> {
    return this.build(parent, async () => {
      await writeFiles(this.dir, files);
      await git(this.dir, ['add', '--all', '--force']);
      const args = ['commit', '--allow-empty', '-m', `Change ${++this.commits}`];
      await git(this.dir, amend ? [...args, '--amend'] : args, { user });
    });
  }

  merge(head: string, base: string, user: User): Promise<string> {
    return this.build(head, () => git(this.dir, ['merge', '--no-ff', '--no-edit', base], { user }));
  }

  rebase(head: string, base: string, user: User): Promise<string> {
    return this.build(head, () =>
      git(this.dir, ['rebase', base], { user }).catch(async (error) => {
        await git(this.dir, ['rebase', '--abort']);
        throw error;
      }),
    );
  }

  private build(start: string | null, change: () => Promise<unknown>): Promise<string> {
    return this.inTurn(async () => {
      if (start) await git(this.dir, ['checkout', '--force', '--detach', start]);
      await change();
      return git(this.dir, ['rev-parse', 'HEAD']);
    });
  }

  private remote(verb: string, repo: string, refspec: string, user: User, options: string[] = []) {
    const authorization = `Basic ${btoa(`${user}:${this.driver.tokenOf(user)}`)}`;
    const url = `${this.driver.url}/${repo}.git`;
    return git(this.dir, [verb, ...options, url, refspec], { authorization });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.tail.then(work);
    this.tail = result.catch(() => {});
    return result;
  }
}
