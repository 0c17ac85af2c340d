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

/** What the receivers in `webhooks` are told. */
export type News = ApplyNews;

export interface NewsDelivery {
  /** The same on every attempt. */
  id: string;
  /** A digest, as a receiver's address may hold a secret. */
  receiver: string;
  failures: number;
  news: News;
}
