import type { Notice } from '#core/notice';
import type { CommitStatus } from '#forge/forge';
import type { PullAddress } from '../common/pull-address.js';
import type { NewsDelivery } from './news.js';

/** Payloads are stored, so a later release must still be able to read them. */
export interface Messages {
  /** Read the pull from the forge and act on whatever is new. */
  'pull.sync': PullAddress;
  /** The same, later, without holding up the pull's other messages meanwhile. */
  'pull.sync-later': PullAddress;
  'batch.report': { batchId: string };
  'notice.post': PullAddress & { notice: Notice };
  'statuses.refresh': PullAddress;
  /** The same, once the budget has room for the statuses that were passed over. */
  'statuses.refresh-later': PullAddress;
  /** The last statuses of a commit that the pull has moved on from. */
  'statuses.leave': PullAddress & { sha: string; statuses: CommitStatus[] };
  'artifact.remove': { id: string };
  /** One attempt to tell a receiver in `webhooks`. */
  'news.send': NewsDelivery;
  'news.send-later': NewsDelivery;
  /** Open, rewrite or close a project's issue on the forge. */
  'drift.issue': { repoId: string; projectKey: string };
  'comment.react': PullAddress & { commentId: number };
  'comments.fold': PullAddress;
  /** Automerge after the applies of this batch. `tries` counts those that the forge has held up. */
  'pull.merge': PullAddress & {
    batchId: string;
    headSha: string;
    baseBranch: string;
    deleteBranch: boolean;
    tries: number;
    /** It has joined a merge queue, and only its branch is left to delete. */
    queued?: true;
  };
  /** Read the branch's merge queue, and report on its commits. */
  'queue.check': { repoId: string; branch: string };
  'queue.check-later': Messages['queue.check'];
}

export type Topic = keyof Messages;

interface TopicRules {
  /** A message that fails holds up only the later ones of its own lane and stream. */
  stream: 'work' | 'speech';
  /** Its handler reads the latest state, so one waiting message does for many. */
  coalesce: boolean;
}

export const TOPICS: Record<Topic, TopicRules> = {
  'pull.sync': { stream: 'work', coalesce: true },
  'pull.sync-later': { stream: 'work', coalesce: true },
  'batch.report': { stream: 'speech', coalesce: false },
  'notice.post': { stream: 'speech', coalesce: false },
  'statuses.refresh': { stream: 'speech', coalesce: true },
  'statuses.refresh-later': { stream: 'speech', coalesce: true },
  'statuses.leave': { stream: 'speech', coalesce: false },
  'artifact.remove': { stream: 'work', coalesce: false },
  'news.send': { stream: 'speech', coalesce: false },
  'news.send-later': { stream: 'speech', coalesce: false },
  'drift.issue': { stream: 'speech', coalesce: true },
  'comment.react': { stream: 'speech', coalesce: false },
  'comments.fold': { stream: 'speech', coalesce: true },
  'pull.merge': { stream: 'speech', coalesce: false },
  'queue.check': { stream: 'work', coalesce: true },
  'queue.check-later': { stream: 'work', coalesce: true },
};

export interface Delivery {
  /** The same on every attempt, and unguessable. */
  key: string;
  /** An earlier attempt may have done some or all of the work. */
  isRetry: boolean;
  /** Counted from 1. */
  attempt: number;
}

export type Handler<T extends Topic> = (payload: Messages[T], delivery: Delivery) => Promise<void>;
