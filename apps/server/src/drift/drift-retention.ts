import { Injectable } from '@nestjs/common';
import { IsNull, LessThanOrEqual } from 'typeorm';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { RunLogs } from '../logs/run-logs.js';
import { inSteps, STEP } from '../retention/in-steps.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';
import { DriftCheck } from './drift.entities.js';

/** Checks come by the clock, so unlike a pull's records they are never kept for ever. */
const DEFAULT_MS = 90 * 24 * 3_600_000;

/** Removes old checks and their runs. A project keeps its latest check, however old. */
@Injectable()
export class DriftRetention {
  constructor(
    private readonly database: Database,
    private readonly logs: RunLogs,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async pass(signal?: AbortSignal): Promise<void> {
    const { logs, runs } = this.runtime.settings.retentionMs;
    const now = this.runtime.now();
    const cutoff = now - (runs ?? DEFAULT_MS);
    await inSteps(this.database, (tx) => this.removeChecks(tx, cutoff), signal);
    await inSteps(this.database, (tx) => this.removeRuns(tx, cutoff), signal);
    if (logs !== null)
      await inSteps(this.database, (tx) => this.removeLogs(tx, now - logs), signal);
  }

  private async removeChecks(tx: Transaction, cutoff: number) {
    const old = await tx
      .createQueryBuilder(DriftCheck, 'c')
      .select('c.id')
      .where('c.endedAt <= :cutoff', { cutoff })
      .andWhere('c.id NOT IN (SELECT "latestId" FROM drift_watches WHERE "latestId" IS NOT NULL)')
      .limit(STEP)
      .getMany();
    for (const { id } of old) await tx.delete(DriftCheck, { id });
    return old.length === STEP ? 'more' : 'done';
  }

  /** Also those that made way for a pull, which no check names. */
  private async removeRuns(tx: Transaction, cutoff: number) {
    const old = await tx
      .createQueryBuilder(Run, 'run')
      .where({ planId: 'drift', endedAt: LessThanOrEqual(cutoff) })
      .andWhere('run.id NOT IN (SELECT "runId" FROM drift_checks WHERE "runId" IS NOT NULL)')
      .limit(STEP)
      .getMany();
    for (const { id, batchId } of old) {
      await this.logs.remove(tx, id);
      await tx.delete(Run, { id });
      await tx.delete(Batch, { id: batchId });
    }
    return old.length === STEP ? 'more' : 'done';
  }

  private async removeLogs(tx: Transaction, cutoff: number) {
    const where = { planId: 'drift', endedAt: LessThanOrEqual(cutoff), logRemovedAt: IsNull() };
    const old = await tx.find(Run, { where, take: STEP });
    for (const { id } of old) await this.logs.remove(tx, id);
    return old.length === STEP ? 'more' : 'done';
  }
}
