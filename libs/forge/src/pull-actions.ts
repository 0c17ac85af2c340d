import type { MergeMethod } from '#core/command';

export interface PullHead {
  repo: string;
  number: number;
  headSha: string;
}

/** What the bot does to a pull when configured to. It fails as the methods of `Forge` do. */
export interface PullActions {
  /** Safe to repeat. */
  react(repo: string, commentId: number, emoji: string, pullNumber: number): Promise<void>;
  /** Collapses a comment of the bot's, and keeps its text. Safe to repeat. */
  fold(repo: string, commentId: number, pullNumber: number): Promise<void>;
  /** Refused unless the head is still `pull.headSha`. A null `method` is the repository's choice. */
  merge(pull: PullHead, method: MergeMethod | null): Promise<void>;
  deleteBranch(repo: string, branch: string): Promise<void>;
}
