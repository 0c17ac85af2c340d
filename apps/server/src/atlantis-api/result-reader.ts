import { Injectable } from '@nestjs/common';
import { IsNull, Not } from 'typeorm';
import { CLICK_LIFETIME_MS } from '../commands/console-actions.js';
import { ConsoleAction } from '../commands/console-action.entity.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { sayWith } from '../reports/text/markdown.js';
import { noticeText } from '../reports/text/notice-text.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';
import { Runs, UNFINISHED } from '../runs/runs.js';
import {
  appliedResult,
  planResults,
  refusedResult,
  resultOf,
  type ProjectResult,
} from './project-results.js';

/** By then no sync will run it any more, so the caller can be told that it was not run. */
const GIVE_UP_MS = 2 * CLICK_LIFETIME_MS;

/** Reads what came of a stored command from the records alone, as any server may have run it. */
@Injectable()
export class ResultReader {
  constructor(
    private readonly plans: Plans,
    private readonly runs: Runs,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Null while it goes on. */
  async read(tx: Transaction, name: 'plan' | 'apply', id: string): Promise<ProjectResult[] | null> {
    const { status, reply, command, createdAt } = await tx.findOneByOrFail(ConsoleAction, { id });
    const failed = (Failure: string) => [resultOf(name, command.selector, { Failure })];
    if (status === 'pending') {
      const isOverdue = this.runtime.now() - createdAt > GIVE_UP_MS;
      return isOverdue ? failed('Not run. It waited too long for the forge or an apply.') : null;
    }
    if (reply) return failed(noticeText(reply, sayWith(this.runtime.settings.executableName)));
    if (await tx.existsBy(Run, { batchId: id, status: UNFINISHED })) return null;
    const results = name === 'plan' ? await this.readPlans(tx, id) : await this.readApplies(tx, id);
    return results?.length === 0 ? failed('It was cancelled before it started.') : results;
  }

  private async readPlans(tx: Transaction, batchId: string) {
    // Until its comment is posted, a plan can be neither approved nor applied.
    const unpublished = {
      voidedBy: IsNull(),
      commentId: IsNull(),
      status: Not('cancelled' as const),
    };
    if (await tx.existsBy(Plan, { batchId, ...unpublished })) return null;
    const plans = await this.plans.listInFull(tx, batchId);
    return plans.flatMap((plan) => planResults(plan, this.runtime.settings));
  }

  private async readApplies(tx: Transaction, id: string) {
    const results: ProjectResult[] = [];
    for (const run of await this.runs.listStartedWithOutput(tx, id)) {
      const plan = await this.plans.get(tx, run.planId);
      results.push(appliedResult(plan, plan.apply?.outcome ?? 'unknown', run.output ?? ''));
    }
    const { refusals } = await tx.findOneByOrFail(Batch, { id });
    for (const { project, blockers } of refusals)
      results.push(refusedResult(project, blockers, this.runtime.settings));
    return results;
  }
}
