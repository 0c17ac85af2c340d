import { Injectable } from '@nestjs/common';
import { In, IsNull, LessThanOrEqual } from 'typeorm';
import type { VoidReason } from '#core/states';
import type { Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Runs } from '../runs/runs.js';
import { Vault } from '../vault/vault.js';
import { bundleOf, planSubject } from './plan-rules.js';
import { Plan } from './plan.entity.js';

@Injectable()
export class Plans {
  constructor(
    private readonly runs: Runs,
    private readonly runTokens: RunTokens,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  get(tx: Transaction, id: string): Promise<Plan> {
    return tx.findOneByOrFail(Plan, { id });
  }

  /** With `review` and `failure`. */
  listInFull(tx: Transaction, batchId: string): Promise<Plan[]> {
    return tx
      .createQueryBuilder(Plan, 'plan')
      .addSelect(['plan.review', 'plan.failure'])
      .where({ batchId })
      .getMany();
  }

  listOverdue(tx: Transaction): Promise<Plan[]> {
    return tx.findBy(Plan, {
      voidedBy: IsNull(),
      status: In(['ready', 'no-changes']),
      expiresAt: LessThanOrEqual(this.runtime.now()),
    });
  }

  /** Never call this while the plan's apply runs. A queued apply is left for the gate to refuse. */
  async void(tx: Transaction, plan: Plan, reason: VoidReason, origin: Origin): Promise<void> {
    const wasLive = plan.voidedBy === null;
    plan.voidedBy = reason;
    await tx.update(Plan, plan.id, { voidedBy: reason });
    if (!wasLive) return;
    await this.abandon(tx, plan);
    const subject = planSubject(plan);
    await this.audit.record(tx, { ...origin, action: 'plan.void', outcome: reason, subject });
  }

  async cancel(tx: Transaction, plan: Plan): Promise<void> {
    await tx.update(Plan, plan.id, { status: 'cancelled' });
    await this.abandon(tx, plan);
  }

  private async abandon(tx: Transaction, plan: Plan): Promise<void> {
    await this.vault.destroy(tx, bundleOf(plan).id);
    for (const run of await this.runs.unfinishedFor(tx, plan.id)) {
      if (run.phase !== 'plan') continue;
      await this.runs.end(tx, run, 'withdrawn');
      await this.runTokens.revoke(tx, run.id);
    }
  }
}
