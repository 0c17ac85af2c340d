import { git } from '../git.js';
import type { Activity } from './activity.js';
import { mergeableState } from './merging.js';
import { type Pull, type Repo, type Site, tipOf } from './model.js';
import { requiredContexts } from './requirements.js';

export interface Entry {
  pull: Pull;
  commit: { sha: string; parent: string; ref: string } | null;
}

export interface QueueOptions {
  method?: 'merge' | 'squash';
  strategy?: 'ALLGREEN' | 'HEADGREEN';
}

/** One branch's queue. It moves only when a test says so. */
export class MergeQueue {
  entries: Entry[] = [];
  private builds = 0;

  constructor(
    protected readonly site: Site,
    protected readonly activity: Activity,
    readonly repo: Repo,
    readonly branch: string,
    readonly options: QueueOptions = {},
  ) {
    (repo.queues ??= new Map()).set(branch, this);
  }

  entryOf(number: number): Entry | undefined {
    return this.entries.find(({ pull }) => pull.number === number);
  }

  /** Returns the queue's commit. */
  async add(number: number): Promise<string> {
    const pull = this.repo.pulls[number - 1];
    const state = await mergeableState(pull);
    if (!['clean', 'unstable'].includes(state)) throw new Error(`Cannot enqueue: ${state}`);
    if (this.entryOf(number)) throw new Error('Pull request is already in the queue');
    const entry: Entry = { pull, commit: null };
    this.entries.push(entry);
    await this.rebuild();
    return entry.commit!.sha;
  }

  /** The commits behind it keep its changes until `rebuild`. */
  async remove(number: number): Promise<void> {
    const entry = this.entryOf(number)!;
    this.entries = this.entries.filter((other) => other !== entry);
    await this.announce(entry, 'destroyed');
  }

  /** Builds each entry that is not on top of the one ahead. */
  async rebuild(): Promise<void> {
    let parent = tipOf(this.repo, this.branch)!;
    for (const entry of this.entries) {
      if (entry.commit?.parent !== parent) {
        const sha = await this.commit(entry.pull, parent);
        entry.commit = { sha, parent, ref: this.refOf(entry.pull, parent) };
        await git(this.repo.dir, ['update-ref', entry.commit.ref, sha]);
        await this.announce(entry, 'checks_requested');
      }
      parent = entry.commit.sha;
    }
  }

  /** Refused until the first entry's commit has the statuses that the branch requires. */
  async mergeFirst(): Promise<void> {
    const [entry] = this.entries;
    const { pull, commit } = entry;
    const statuses = this.repo.statuses.get(commit!.sha);
    const unmet = requiredContexts(pull).filter((one) => statuses?.get(one)?.state !== 'success');
    if (unmet.length > 0) throw new Error(`The queue waits for ${unmet.join(', ')}`);
    await this.activity.changeRefs(this.repo, pull.author, async () => {
      await git(this.repo.dir, ['update-ref', `refs/heads/${this.branch}`, await this.land(entry)]);
      this.entries.shift();
      this.activity.record(pull, 'merged', pull.author);
      await this.activity.close(pull, 'merged', pull.author);
    });
    await this.announce(entry, 'destroyed');
  }

  /** The commit that the base moves to. */
  protected async land({ commit }: Entry): Promise<string> {
    return commit!.sha;
  }

  protected refOf(pull: Pull, parent: string): string {
    return `refs/heads/gh-readonly-queue/${this.branch}/pr-${pull.number}-${parent}`;
  }

  protected async announce({ pull, commit }: Entry, action: string): Promise<void> {
    const { sha: head_sha, ref: head_ref, parent: base_sha } = commit!;
    const merge_group = { head_sha, head_ref, base_sha, base_ref: `refs/heads/${this.branch}` };
    await this.activity.deliver(this.repo, 'merge_group', pull.author, { action, merge_group });
  }

  protected async commit({ headSha, number }: Pull, parent: string): Promise<string> {
    const tree = await git(this.repo.dir, ['merge-tree', '--write-tree', parent, headSha]);
    const parents = this.options.method === 'squash' ? [parent] : [parent, headSha];
    const message = ['-m', `Merge #${number}, build ${++this.builds}`];
    const args = ['commit-tree', tree, ...parents.flatMap((sha) => ['-p', sha]), ...message];
    return git(this.repo.dir, args);
  }
}
