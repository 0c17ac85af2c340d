import type { IncomingHttpHeaders } from 'node:http';
import { UnavailableError } from '#core/errors';
import type { CommitStatus } from './commit-status.js';
import type { ForgeApp } from './forge-app.js';
import type { Issues } from './issues.js';
import type { MergeQueues } from './merge-queues.js';
import type { PullActions } from './pull-actions.js';

export type { CommitStatus };

export interface PullRef {
  /** `owner/name`, spelled as the forge spells it. */
  repo: string;
  number: number;
}

export interface Pull extends PullRef {
  url: string;
  title: string;
  description: string;
  author: string;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  labels: string[];
  headSha: string;
  headBranch: string;
  headRepo: string;
  /** Only a `branch` in the base repository shows that a writer pushed the head. */
  origin: 'branch' | 'fork' | 'ref';
  baseBranch: string;
  defaultBranch: string;
  /** Epoch milliseconds by the forge's clock; moves with pushes, comments and reviews. */
  updatedAt: number;
  /** Only on a merged pull. */
  merge?: PullMerge;
}

/** Null is what the forge does not say. */
export interface PullMerge {
  /** What the merge made the tip of the base branch. */
  commitSha: string | null;
  /** A commit of the base from before the merge, no older than where the head branched off. */
  earlierBaseSha: string | null;
  by: string | null;
  /** Epoch milliseconds by the forge's clock. */
  at: number;
}

export type MergedPull = Omit<Pull, 'headRepo'>;

export const RECENT_PULLS = 30;

export interface Push {
  user: string;
  sha: string;
}

export interface PullHistory {
  /** Changes whenever the pull is closed or retargeted, even if that is undone at once. A merge is neither. */
  interruptionId: string;
  /** The pushes to the head that the forge remembers, oldest first. May be incomplete. */
  pushes: Push[];
}

export interface Comment {
  /** A later comment in a repository has a higher id. */
  id: number;
  author: string;
  body: string;
  createdAt: number;
  /** Others can edit a comment, so an edited body may not be its author's. */
  edited: boolean;
}

/** A submitted review that gave a verdict. */
export interface Review {
  id: number;
  author: string;
  verdict: 'approved' | 'changes-requested' | 'unknown';
  commitSha: string | null;
  /** `superseded`: the same person gave a later verdict. */
  standing: 'stands' | 'dismissed' | 'superseded';
  byWriter: boolean;
}

export type MergeObstacle =
  | { kind: 'draft' | 'conflict' | 'outdated' | 'changes-requested' | 'reviews-missing' }
  | { kind: 'check'; context: string }
  | { kind: 'forge-says'; state: string };

/** What a webhook claims. Only who did it is believed; the rest is read again from the forge. */
export type WebhookEvent = {
  repo: string;
  /** The host, without port, that the payload gives for the repository. */
  host: string;
} &
  /** `lacksStatuses`: the forge has started the pull's checks afresh, without those sent so far. */
  (
    | {
        kind: 'pull';
        number: number;
        push: Push | null;
        lacksStatuses?: true;
        /** Those checks may be for a commit in this branch's merge queue. */
        mayBeQueuedOn?: string;
      }
    /** The branch's merge queue has changed. */
    | { kind: 'queue'; branch: string }
    /** Like `lacksStatuses`, for whichever pulls have this head. */
    | { kind: 'checks'; sha: string }
    | {
        kind: 'comment';
        number: number;
        comment: Comment;
        /** Null if the payload does not say. */
        authorCanWrite: boolean | null;
      }
    /** `push` is null when the branch was deleted. */
    | { kind: 'branch'; branch: string; push: Push | null }
  );

export interface WebhookRequest {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export type WebhookReading =
  | { outcome: 'not-mine' | 'bad-signature' }
  | { outcome: 'malformed' | 'ignored'; reason: string }
  | { outcome: 'event'; event: WebhookEvent };

export interface GitRemote {
  /** Built from the configured address, never from a payload. Holds no credentials. */
  url: string;
  /** The value of the `Authorization` header. */
  authorization: string;
}

/** How many requests the account may make in the current period. */
export interface Quota {
  limit: number;
  remaining: number;
  /** Epoch milliseconds. */
  resetsAt: number;
}

/** The forge answered, and would answer the same again. */
export class ForgeRefusedError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export class TokenRejectedError extends UnavailableError {}

/**
 * One forge account. Every method may be called concurrently, reads all pages, makes one attempt,
 * and throws `UnavailableError` (outage, time-out, rate limit, rejected token) or
 * `ForgeRefusedError`. A write that throws `UnavailableError` may still have happened.
 * No error holds the token.
 */
export interface Forge {
  /** The first part of a repository id: lower case, without port. */
  readonly host: string;
  /** As configured, which may not be the token's owner. */
  readonly botUser: string;
  /** The longest comment, in characters. */
  readonly commentLimit: number;
  readonly actions: PullActions;
  readonly issues: Issues;
  readonly app?: ForgeApp | undefined;
  /** Absent on a forge that has none. */
  readonly queues?: MergeQueues | undefined;

  /** Checks the signature over the raw body before parsing it. Does no I/O. */
  readWebhook(request: WebhookRequest): WebhookReading;
  gitRemote(repo: string): Promise<GitRemote>;
  /** As the last reply gave it. Null if the forge has named none. Does no I/O. */
  lastQuota(): Quota | null;
  /** The account that the bot's writes appear under; `botUser` if the forge will not say. */
  ownLogin(repo: string): Promise<string>;

  getPull(pull: PullRef): Promise<Pull>;
  listOpenPulls(repo: string): Promise<Pull[]>;
  /** Those merged among the `RECENT_PULLS` closed pulls that were touched last. */
  listMergedPulls(repo: string): Promise<MergedPull[]>;
  getHistory(pull: PullRef): Promise<PullHistory>;
  getDefaultBranch(repo: string): Promise<string>;
  /** The commit at the tip of the branch now. */
  getBranchHead(repo: string, branch: string): Promise<string>;
  /** Oldest first. */
  listComments(pull: PullRef): Promise<Comment[]>;
  /** Oldest first. */
  listReviews(pull: PullRef): Promise<Review[]>;
  /** What keeps the pull from merging, apart from the statuses that `isOwnStatus` picks out. */
  findMergeObstacles(
    pull: Pull,
    isOwnStatus: (context: string) => boolean,
  ): Promise<MergeObstacle[]>;

  /** Null where the forge cannot reliably tell. */
  canWrite(repo: string, user: string): Promise<boolean | null>;
  /** `team` belongs to the repository's owner. Throws if the bot cannot see the team. */
  isTeamMember(repo: string, team: string, user: string): Promise<boolean>;
  /** The user's teams in the repository's organisation, of those that the bot can see. */
  listTeamsOf(repo: string, user: string): Promise<string[]>;

  /** Returns the new comment's id. */
  createComment(pull: PullRef, body: string): Promise<number>;
  /** Shortens the context and description to what the forge takes. */
  setStatus(repo: string, sha: string, status: CommitStatus): Promise<void>;
}
