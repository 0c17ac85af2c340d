import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { WorldCheck } from '../applying/world-check.entity.js';
import { Approval } from '../approvals/approval.entities.js';
import { ConsoleAction } from '../commands/console-action.entity.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { HookRun } from '../hooks/hook-run.entity.js';
import { RunLogs } from '../logs/run-logs.js';
import { Plan } from '../plans/plan.entity.js';
import { PolicyApproval } from '../policies/policy-approval.entity.js';
import type { Proposal } from '../proposals/proposal.entity.js';
import { RunToken } from '../run-tokens/run-token.entity.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';
import { hasExpired, listQuietPulls, listRunsWithOldLogs } from './expired.js';
import { inSteps, STEP } from './in-steps.js';

/**
 * Removes old logs, and the records of pulls closed long ago. The pull itself stays, with its
 * projects, pushers, handled comments and seen reviews: a reopened pull must repeat nothing.
 */
@Injectable()
export class Retention {
  constructor(
    private readonly database: Database,
    private readonly logs: RunLogs,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async pass(signal?: AbortSignal): Promise<void> {
    const { logs, runs } = this.runtime.settings.retentionMs;
    const now = this.runtime.now();
    if (runs !== null) await this.removePulls(now - runs, signal);
    if (logs !== null)
      await inSteps(this.database, (tx) => this.removeSomeLogs(tx, now - logs), signal);
  }

  private async removeSomeLogs(tx: Transaction, cutoff: number) {
    const runIds = await listRunsWithOldLogs(tx, cutoff, STEP);
    for (const id of runIds) await this.logs.remove(tx, id);
    if (runIds.length === 0) return 'done';
    this.tell({ runs: runIds.length }, 'Removed old logs');
    return 'more';
  }

  private async removePulls(cutoff: number, signal?: AbortSignal): Promise<void> {
    let after: string | undefined = '';
    while (after !== undefined) {
      if (signal?.aborted) return;
      const page = { after, limit: STEP };
      const pulls: Proposal[] = await this.database.read((tx) => listQuietPulls(tx, cutoff, page));
      for (const pull of pulls)
        await inSteps(this.database, (tx) => this.removeSome(tx, pull, cutoff), signal);
      after = pulls.at(-1)?.id;
    }
  }

  /** What refers to a record goes before it, as the pull may be reopened between two steps. */
  private async removeSome(tx: Transaction, pull: Proposal, cutoff: number) {
    if (!(await hasExpired(tx, pull, cutoff))) return 'done';
    const where = { proposalId: pull.id };
    const someOf = async (entity: typeof Run | typeof Plan) =>
      (
        await tx.find<{ id: string; proposalId: string }>(entity, {
          select: { id: true },
          where,
          take: STEP,
        })
      ).map(({ id }) => id);
    for (const entity of [ConsoleAction, Approval, PolicyApproval, HookRun, WorldCheck])
      await tx.delete(entity, where);

    const runIds = await someOf(Run);
    if (runIds.length > 0) {
      for (const id of runIds) await this.logs.remove(tx, id);
      await tx.delete(RunToken, { runId: In(runIds) });
      await tx.delete(Run, runIds);
      return 'more';
    }
    const planIds = await someOf(Plan);
    if (planIds.length > 0) {
      await tx.delete(Plan, planIds);
      return 'more';
    }
    await tx.delete(Batch, where);
    this.tell({ repo: pull.repoId, pull: pull.number }, "Removed a closed pull's plans and runs");
    return 'done';
  }

  private tell(fields: object, message: string): void {
    this.database.afterCommit(() => this.runtime.logger.info(fields, message));
  }
}
