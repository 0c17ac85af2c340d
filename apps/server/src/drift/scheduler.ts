import { Injectable } from '@nestjs/common';
import { LessThanOrEqual } from 'typeorm';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { Run } from '../runs/run.entity.js';
import { Checks, PENDING } from './checks.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';
import { listOutdated } from './outdated-checks.js';
import { PlanPool } from './plan-pool.js';
import { checksInTheWay } from './pool-rules.js';
import { nextDue } from './schedule.js';

/** A pass holds up all other writes, so it takes only this many projects. */
const STEP = 100;

/** Decides when checks are wanted. One transaction and no forge, so two servers repeat nothing. */
@Injectable()
export class Scheduler {
  constructor(
    private readonly database: Database,
    private readonly checks: Checks,
    private readonly pool: PlanPool,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async pass(): Promise<void> {
    if (!(await this.database.read((tx) => tx.exists(DriftWatch)))) return;
    await this.database.transaction(async (tx) => {
      await this.makeWay(tx);
      await this.requestDue(tx);
      for (const key of await listOutdated(tx, STEP)) await this.checks.request(tx, key, null);
    });
  }

  private async requestDue(tx: Transaction): Promise<void> {
    const now = this.runtime.now();
    const due = await tx.find(DriftWatch, { where: { dueAt: LessThanOrEqual(now) }, take: STEP });
    for (const { projectKey, schedule } of due) {
      // Counted from now, so that all the times missed in a downtime make one check.
      await tx.update(DriftWatch, { projectKey }, { dueAt: nextDue(schedule, projectKey, now) });
      await this.checks.request(tx, projectKey, null);
    }
  }

  private async makeWay(tx: Transaction): Promise<void> {
    const started = await tx.find(DriftCheck, {
      where: { status: PENDING, runId: IsSet() },
      order: { createdAt: 'DESC' },
    });
    if (started.length === 0) return;
    let inTheWay = checksInTheWay(await this.pool.read(tx));
    for (const check of started) {
      // Restoring a backup ends all runs.
      const hasRun = await tx.existsBy(Run, { id: check.runId ?? '', status: PENDING });
      if (!hasRun || inTheWay-- > 0) await this.checks.putBack(tx, check);
    }
  }
}
