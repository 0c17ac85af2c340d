import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { DriftSchedule } from '#config/repos/drift';
import type { ProjectRef } from '#core/project';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { Checks } from './checks.js';
import { DriftNews } from './drift-news.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';
import { nextDue } from './schedule.js';
import { failed } from './verdict.js';

export interface Wanted {
  projectKey: string;
  project: ProjectRef | null;
  schedule: DriftSchedule;
}

const NO_CHANGES = { add: 0, change: 0, destroy: 0, import: 0, forget: 0 };

/** Which projects are checked, and when. */
@Injectable()
export class Watches {
  constructor(
    private readonly checks: Checks,
    private readonly news: DriftNews,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async replace(tx: Transaction, repoId: string, wanted: Wanted[]): Promise<void> {
    const all = await tx.findBy(DriftWatch, { repoId });
    const known = new Map(all.map((watch) => [watch.projectKey, watch]));
    for (const one of wanted) await this.keep(tx, repoId, one, known.get(one.projectKey));
    for (const { projectKey } of wanted) known.delete(projectKey);
    for (const watch of known.values()) {
      if (watch.project === null && wanted.length > 0) await this.tellReadable(tx, watch);
      await this.retire(tx, watch);
    }
  }

  /** The repository shows as failed at once, and its known projects at their next checks. */
  async markUnreadable(tx: Transaction, repoId: string, schedule: DriftSchedule, why: string) {
    const projectKey = JSON.stringify([repoId]);
    const known = await tx.findOneBy(DriftWatch, { projectKey });
    await this.keep(tx, repoId, { projectKey, project: null, schedule }, known);
    const latest = known?.latestId && (await tx.findOneBy(DriftCheck, { id: known.latestId }));
    if (latest && latest.failure === why.trim() && !known.pendingId) return;
    await this.checks.end(tx, await this.checks.request(tx, projectKey, null), failed(why));
  }

  /** Its history stays until retention takes it. */
  async retire(tx: Transaction, watch: DriftWatch): Promise<void> {
    const { projectKey, repoId, project, pendingId, issue } = watch;
    if (pendingId !== null) {
      const check = await tx.findOneByOrFail(DriftCheck, { id: pendingId });
      const failure = project
        ? 'The project has left the default branch, or no rule gives it a schedule any more.'
        : "The repository's projects are now listed by themselves.";
      await this.checks.withdrawRun(tx, check);
      await this.checks.end(tx, check, { status: 'inconclusive', failure });
    }
    await tx.delete(DriftWatch, { projectKey });
    if (issue) await this.outbox.syncDriftIssue(tx, { repoId, projectKey });
  }

  /** A time that has passed stays due, so what was missed in a downtime is made up for. */
  private async keep(tx: Transaction, repoId: string, wanted: Wanted, known?: DriftWatch | null) {
    const { projectKey, project, schedule } = wanted;
    const dueAt = () => nextDue(schedule, projectKey, this.runtime.now());
    if (!known) {
      await tx.insert(DriftWatch, { ...wanted, repoId, dueAt: dueAt() });
      return;
    }
    if (!isDeepStrictEqual(known.schedule, schedule))
      await tx.update(DriftWatch, { projectKey }, { schedule, dueAt: dueAt() });
    if (!isDeepStrictEqual(known.project, project))
      await tx.update(DriftWatch, { projectKey }, { project });
  }

  private async tellReadable(tx: Transaction, { latestId }: DriftWatch): Promise<void> {
    const check = latestId && (await tx.findOneBy(DriftCheck, { id: latestId }));
    if (check)
      await this.news.tell(tx, check, { status: 'clean', findings: [], planned: NO_CHANGES });
  }
}
