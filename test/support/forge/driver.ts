export const OWNER = 'acme';
export const BOT = 'planlock-bot';

/** Everyone's access to a new repository. */
export const ACCESS = {
  alice: 'write',
  bob: 'write',
  carol: 'write',
  reader: 'read',
  outsider: null,
  [BOT]: 'write',
} as const;

export type User = keyof typeof ACCESS;
export type Access = 'read' | 'write';
export type Verdict = 'approve' | 'request-changes' | 'comment';

export interface PullFacts {
  state: 'open' | 'closed' | 'merged';
  headSha: string;
  base: string;
}

export interface SeenComment {
  id: number;
  author: string;
  body: string;
}

export interface SeenStatus {
  context: string;
  state: string;
  description: string;
}

export interface Protection {
  contexts?: string[];
  approvals?: number;
}

export interface NewPull {
  headRepo: string;
  branch: string;
  base: string;
  draft: boolean;
}

export interface PullChange {
  state?: 'open' | 'closed';
  base?: string;
  draft?: boolean;
}

/** All that differs between the rigs. Tests use `RigRepo` and `RigPull` instead. */
export interface ForgeDriver {
  readonly url: string;
  tokenOf(user: User): string;
  createTeam(name: string, members: User[]): Promise<void>;
  /** Makes an empty repository, calls `fill`, and returns once it is ready and has its webhook. */
  createRepo(name: string, fill: () => Promise<unknown>): Promise<void>;
  /** Returns the fork's name. */
  fork(repo: string, user: User): Promise<string>;
  setAccess(repo: string, user: User, access: Access): Promise<void>;
  protect(repo: string, branch: string, protection: Protection): Promise<void>;
  setStatus(repo: string, sha: string, status: SeenStatus, user: User): Promise<void>;
  listStatuses(repo: string, sha: string): Promise<SeenStatus[]>;

  openPull(repo: string, pull: NewPull, user: User): Promise<number>;
  getPull(repo: string, number: number): Promise<PullFacts>;
  editPull(repo: string, number: number, change: PullChange, user: User): Promise<void>;
  merge(
    repo: string,
    number: number,
    method: 'merge' | 'squash' | 'rebase',
    user: User,
  ): Promise<void>;
  comment(repo: string, number: number, body: string, user: User): Promise<number>;
  editComment(repo: string, id: number, body: string, user: User): Promise<void>;
  listComments(repo: string, number: number): Promise<SeenComment[]>;
  review(repo: string, number: number, verdict: Verdict, user: User): Promise<number>;
  /** Replaces the pull's labels. */
  label(repo: string, number: number, labels: string[]): Promise<void>;
  listReactions(repo: string, commentId: number): Promise<string[]>;
  isFolded(repo: string, commentId: number): Promise<boolean>;
  dismiss(repo: string, number: number, review: number): Promise<void>;
  stop(): Promise<void>;
}
