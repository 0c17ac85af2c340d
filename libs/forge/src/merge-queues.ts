import type { MergeMethod } from '#core/command';
import type { CommitStatus } from './commit-status.js';
import type { PullHead } from './pull-actions.js';

/** The base with a pull merged into it, after those ahead of it. */
export interface QueueCommit {
  sha: string;
  /** The run of checks that waits for statuses, where one commit can have several. */
  pipeline?: { id: number; ref: string };
}

export interface QueueEntry {
  number: number;
  /** Null until the forge has built it, and while it builds it again. */
  commit: QueueCommit | null;
}

export interface MergeQueue {
  /** The next to merge comes first. */
  entries: QueueEntry[];
  /** A pull whose commit fails stays in the commits behind it, and merges if one of those passes. */
  keepsFailed: boolean;
}

/** `none`: the pull's base has no queue. `outside`: it has one, which is the only way in. */
export type QueuePlace = 'none' | 'outside' | 'queued';

/** Merge queues, or merge trains. It fails as the methods of `Forge` do. */
export interface MergeQueues {
  /** Null if the branch has no queue. */
  read(repo: string, branch: string): Promise<MergeQueue | null>;
  placeOf(pull: Pick<PullHead, 'repo' | 'number'>): Promise<QueuePlace>;
  /** Refused unless the head is still `pull.headSha`. The queue's own settings can overrule `method`. */
  add(pull: PullHead, method: MergeMethod | null): Promise<void>;
  setStatus(repo: string, commit: QueueCommit, status: CommitStatus): Promise<void>;
}
