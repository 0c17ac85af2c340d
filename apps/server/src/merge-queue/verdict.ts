import type { PullProblem } from '#core/gate/blocker';
import type { ProjectRef } from '#core/project';
import type { CommitStatus } from '#forge/forge';

export type QueueProblem =
  /** The pull's own status is not green. */
  | { kind: 'status'; pull: number; context: string; description: string }
  | { kind: 'inputs-changed'; pull: number; project: ProjectRef }
  /** The commit changes a project that none of its pulls has planned. */
  | { kind: 'unplanned'; project: ProjectRef }
  /** The commit changes files that the pull's pre hooks write over. */
  | { kind: 'generated-files'; pull: number }
  | { kind: 'unreadable'; problem: PullProblem }
  | { kind: 'behind-failure'; pull: number };

export type Verdict =
  | { state: 'success'; projects: number }
  | { state: 'pending'; waitsFor: 'check' | 'rebuild' }
  | { state: 'pending'; waitsFor: 'pull' | 'removal'; pull: number }
  | { state: 'failure'; problems: QueueProblem[] };

/** A pull in a queue's commit, by our records. */
export interface PullStanding {
  number: number;
  /** Our records are of another head, or a plan, an apply or a hook is still to end. */
  isBusy: boolean;
  /** The summaries on its head. */
  statuses: CommitStatus[];
}

export interface Comparison {
  projects: number;
  problems: QueueProblem[];
}

export interface CommitFacts {
  /** The earlier commits of the queue that this one contains. */
  ahead: { number: number; verdict: Verdict }[];
  keepsFailed: boolean;
  pulls: PullStanding[];
}

/** Null if it comes down to the files. Only the pull that is at fault should lose its place. */
export function judgeStandings({ ahead, keepsFailed, pulls }: CommitFacts): Verdict | null {
  const failed = ahead.find(({ verdict }) => verdict.state === 'failure');
  if (failed) {
    return keepsFailed
      ? { state: 'failure', problems: [{ kind: 'behind-failure', pull: failed.number }] }
      : { state: 'pending', waitsFor: 'removal', pull: failed.number };
  }
  const awaited =
    ahead.find(({ verdict }) => verdict.state === 'pending') ?? pulls.find(({ isBusy }) => isBusy);
  if (awaited) return { state: 'pending', waitsFor: 'pull', pull: awaited.number };
  const problems = pulls.flatMap(({ number, statuses }) =>
    statuses
      .filter(({ state }) => state !== 'success')
      .map(({ context, description }) => ({
        kind: 'status' as const,
        pull: number,
        context,
        description,
      })),
  );
  return problems.length > 0 ? { state: 'failure', problems } : null;
}

/** `mayBeOutdated`: the commit seems to hold a pull that has just left, and so is about to be replaced. */
export function judgeFiles({ projects, problems }: Comparison, mayBeOutdated: boolean): Verdict {
  if (problems.length === 0) return { state: 'success', projects };
  return mayBeOutdated ? { state: 'pending', waitsFor: 'rebuild' } : { state: 'failure', problems };
}
