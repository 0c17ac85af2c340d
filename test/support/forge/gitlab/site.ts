import { OWNER } from '../driver.js';
import type { Pull, Repo, Site } from '../github/model.js';

export interface Pipeline {
  id: number;
  repo: Repo;
  sha: string;
  ref: string;
  source: string;
  jobs: { id: number; name: string; status: string; description: string }[];
  /** The head that a merged results pipeline is for. */
  forHead?: string;
  /** The merge request whose place on a train it is for. */
  trainOf?: Pull;
}

/** What GitLab keeps of a merge request beyond what every forge does. */
export class Records {
  readonly notes: {
    id: number;
    author: string;
    body: string;
    system: boolean;
    createdAt: number;
    updatedAt: number;
  }[] = [];
  readonly versions: { id: number; sha: string; at: number }[] = [];
  readonly stateEvents: { id: number; state: string }[] = [];
  /** When each was given, by user. */
  readonly approvals = new Map<string, number>();
  readonly reviewerStates = new Map<string, string>();
}

/** Repositories, pulls and access are those of the GitHub stand-in, which serves git too. */
export class GitlabSite {
  url = '';
  webUrl = '';
  readonly pipelines: Pipeline[] = [];
  /** The commits to which a status is being written. */
  readonly busyCommits = new Set<string>();
  private readonly records = new Map<Pull, Records>();
  private readonly ids = new Map<string, number>();
  private lastTime = 0;

  constructor(readonly shared: Site) {}

  /** Never the same twice. */
  now(): number {
    return (this.lastTime = Math.max(Date.now(), this.lastTime + 1));
  }

  idOf(name: string): number {
    if (!this.ids.has(name)) this.ids.set(name, this.shared.nextId());
    return this.ids.get(name)!;
  }

  of(pull: Pull): Records {
    if (!this.records.has(pull)) this.records.set(pull, new Records());
    return this.records.get(pull)!;
  }

  /** Direct members, by full path. */
  groups(): [string, string[]][] {
    return [...this.shared.teams].map(([team, members]) => [`${OWNER}/${team}`, members]);
  }

  addPipeline(pipeline: Omit<Pipeline, 'id' | 'jobs'>): Pipeline {
    this.pipelines.push({ ...pipeline, id: this.shared.nextId(), jobs: [] });
    return this.pipelines.at(-1)!;
  }

  pipelinesAt(repo: Repo, sha: string): Pipeline[] {
    return this.pipelines.filter((pipeline) => pipeline.repo === repo && pipeline.sha === sha);
  }

  headPipeline({ repo, headSha }: Pick<Pull, 'repo' | 'headSha'>): Pipeline | undefined {
    return this.pipelinesFor({ repo, headSha }).at(-1);
  }

  pipelinesFor({ repo, headSha }: Pick<Pull, 'repo' | 'headSha'>): Pipeline[] {
    return this.pipelines.filter(
      (one) => one.repo === repo && (one.trainOf?.headSha ?? one.forHead ?? one.sha) === headSha,
    );
  }

  setJob(pipeline: Pipeline, name: string, status: string, description: string) {
    const job = { id: this.shared.nextId(), name, status, description };
    pipeline.jobs = [...pipeline.jobs.filter((other) => other.name !== name), job];
    const sha = pipeline.forHead ?? pipeline.sha;
    const state = { running: 'pending', failed: 'failure' }[status] ?? status;
    const { statuses } = pipeline.repo;
    statuses.set(
      sha,
      (statuses.get(sha) ?? new Map()).set(name, { context: name, state, description }),
    );
    return job;
  }

  approvalsLeft(pull: Pull): number {
    const given = [...this.of(pull).approvals.keys()].filter(
      (user) => pull.repo.access.get(user) === 'write',
    );
    return Math.max(0, (pull.repo.protections.get(pull.base)?.approvals ?? 0) - given.length);
  }
}
