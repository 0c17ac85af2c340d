import { Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { resolveRepo } from '#config/resolve';
import { digestOf } from '#core/digest';
import type { MergeQueue, QueueCommit } from '#forge/merge-queues';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import type { Messages } from '../outbox/messages.js';
import { Outbox } from '../outbox/outbox.js';
import { Repositories, type Repository } from '../repositories/repositories.js';
import { InputComparer } from './input-comparer.js';
import { contains, fetchCommits, findLanding } from './queue-commits.js';
import { QueueReporter, type Build } from './queue-reporter.js';
import { QueuedPulls, type QueuedPull } from './queued-pulls.js';
import { judgeFiles, judgeStandings, type Comparison, type Verdict } from './verdict.js';

/** How long a forge gets to replace a commit that holds a pull which has left the queue. */
const REBUILD_PATIENCE_MS = 2 * 60_000;
const RECHECK_MS = { shortest: 1000, longest: 60_000 };
const COMPARISONS_KEPT = 500;

interface Judged {
  build: Build;
  /** Those that it adds to the commits ahead. */
  pulls: QueuedPull[];
  verdict: Verdict;
  landingSha?: string;
}

/** Judges each commit of a branch's merge queue, as the queue is now. A webhook only asks for that. */
@Injectable()
export class QueueChecker implements OnModuleInit {
  // A commit is looked at on every poll for as long as its other checks take.
  private readonly compared = new LRUCache<string, Comparison>({ max: COMPARISONS_KEPT });

  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly outbox: Outbox,
    private readonly repositories: Repositories,
    private readonly pulls: QueuedPulls,
    private readonly comparer: InputComparer,
    private readonly reporter: QueueReporter,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('queue.check', (queue) => this.check(queue));
    this.dispatcher.handle('queue.check-later', (queue) =>
      this.database.transaction((tx) => this.outbox.checkQueue(tx, queue)),
    );
  }

  private async check({ repoId, branch }: Messages['queue.check']): Promise<void> {
    const repository = this.repositories.find(repoId);
    // Another server may be looking after that branch.
    if (resolveRepo(this.runtime.settings.repoConfig, repoId).branch?.test(branch) === false)
      return;
    const queue = await repository?.forge.queues?.read(repository.name, branch);
    if (!repository || !queue) return;
    const builds: Build[] = [];
    for (const { commit, numbers } of commitsOf(queue))
      builds.push(await this.reporter.open(repository, commit, numbers));
    if (builds.length === 0) return;

    const pulls = new Map<number, QueuedPull | null>();
    for (const number of builds.flatMap(({ numbers }) => numbers))
      pulls.set(number, await this.pulls.read(repository, branch, number));
    // After the pulls, so that it has those that were read as merged.
    const baseSha = await repository.forge.getBranchHead(repository.name, branch);
    const judged: Judged[] = [];
    for (const build of builds) {
      const own = build.numbers.flatMap((number) => pulls.get(number) ?? []);
      if (own.length === 0) continue;
      const result = await this.judge(repository, { build, pulls: own }, judged, {
        baseSha,
        keepsFailed: queue.keepsFailed,
      });
      if (!result) continue;
      judged.push(result);
      await this.reporter.report(build, result.pulls, result.verdict);
    }

    const waiting = judged.findLast(({ verdict }) => verdict.state === 'pending');
    if (!waiting) return;
    const waitedMs = this.runtime.now() - waiting.build.createdAt;
    const delayMs = Math.min(Math.max(waitedMs / 4, RECHECK_MS.shortest), RECHECK_MS.longest);
    await this.database.transaction((tx) =>
      this.outbox.checkQueueLater(tx, { repoId, branch }, Math.round(delayMs)),
    );
  }

  /** Null if the base already has the commit. */
  private async judge(
    repository: Repository,
    subject: Pick<Judged, 'build' | 'pulls'>,
    earlier: Judged[],
    { baseSha, keepsFailed }: { baseSha: string; keepsFailed: boolean },
  ): Promise<Judged | null> {
    const { mirror } = repository;
    const { commit, createdAt } = subject.build;
    const heads = subject.pulls.map(({ view }) => view.pull.headSha);
    if (!(await fetchCommits(repository, [baseSha, commit.sha, ...heads])))
      return { ...subject, verdict: { state: 'pending', waitsFor: 'rebuild' } };
    if (await contains(mirror, baseSha, commit.sha)) return null;

    // A queue can list a pull that it has already left out of the commits behind.
    const ahead: Judged[] = [];
    for (const other of earlier) {
      const { sha } = other.build.commit;
      if ((await mirror.has([sha])) && (await contains(mirror, commit.sha, sha))) ahead.push(other);
    }
    const pulls = [...ahead, subject].flatMap((one) => one.pulls);
    const verdicts = ahead.map(({ build, verdict }) => ({ number: build.number, verdict }));
    const verdict = judgeStandings({ ahead: verdicts, keepsFailed, pulls });
    if (verdict) return { ...subject, verdict };

    const onto = ahead.at(-1)?.landingSha ?? baseSha;
    const landing = await findLanding(mirror, commit, { baseSha, onto, heads });
    const comparison = await this.compare(pulls, baseSha, landing.sha);
    const isYoung = this.runtime.now() - createdAt < REBUILD_PATIENCE_MS;
    return {
      ...subject,
      landingSha: landing.sha,
      verdict: judgeFiles(comparison, isYoung && !landing.isExpected),
    };
  }

  private async compare(pulls: QueuedPull[], baseSha: string, sha: string): Promise<Comparison> {
    const plans = pulls.map(({ view, members }) => [
      [view.repoId, view.number, view.pull.headSha],
      members.map(({ project }) => project.planId),
    ]);
    const key = digestOf([baseSha, sha, plans]);
    const comparison = this.compared.get(key) ?? (await this.comparer.compare(pulls, baseSha, sha));
    if (comparison.problems.length === 0) this.compared.set(key, comparison);
    return comparison;
  }
}

/** Pulls that are merged as one group may share a commit. */
function commitsOf({ entries }: MergeQueue) {
  const commits = new Map<string, { commit: QueueCommit; numbers: number[] }>();
  for (const { number, commit } of entries) {
    if (!commit) continue;
    const key = digestOf(commit);
    commits.set(key, { commit, numbers: [...(commits.get(key)?.numbers ?? []), number] });
  }
  return [...commits.values()];
}
