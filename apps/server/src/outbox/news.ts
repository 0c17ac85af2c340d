import type { DriftCause, DriftCounts } from '#core/drift';
import type { ChangeCounts } from '#core/plan-review';
import type { ProjectRef } from '#core/project';
import type { ApplyOutcome } from '#core/states';

/** How one project's apply ended, as it stood then. */
export interface ApplyNews {
  event: 'apply';
  repoId: string;
  project: ProjectRef;
  outcome: ApplyOutcome;
  user: string;
  pull: {
    number: number;
    url: string;
    author: string;
    headSha: string;
    headBranch: string;
    baseBranch: string;
  };
}

/** A project's drift is no longer what it was. It holds no attribute's value. */
export interface DriftNews {
  event: 'drift';
  repoId: string;
  /** Null if it is about reading the repository's projects. */
  project: ProjectRef | null;
  branch: string | null;
  commitSha: string | null;
  checkId: string;
  url: string | null;
  status: 'drifted' | 'failed' | 'resolved';
  failure: string | null;
  counts: DriftCounts | null;
  planned: ChangeCounts | null;
  /** The first of them. */
  findings: { address: string; cause: DriftCause; gone: boolean; attributes: string[] }[];
}

/** A pull was merged without this project's apply. */
export interface UnappliedNews extends Pick<ApplyNews, 'repoId' | 'pull'> {
  event: 'unapplied';
  /** Null if the pull's projects cannot be read. */
  project: ProjectRef | null;
  mergedBy: string | null;
  mergedSha: string | null;
}

/** What the receivers in `webhooks` are told. */
export type News = ApplyNews | DriftNews | UnappliedNews;

export interface NewsDelivery {
  /** The same on every attempt. */
  id: string;
  /** A digest, as a receiver's address may hold a secret. */
  receiver: string;
  failures: number;
  news: News;
}
