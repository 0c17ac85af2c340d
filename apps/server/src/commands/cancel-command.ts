import { Injectable } from '@nestjs/common';
import type { Notice } from '#core/notice';
import { matchesSelector, refOf, selectsAll, type ProjectRef } from '#core/project';
import { WorldChecks } from '../applying/world-checks.js';
import { AuditLog } from '../audit/audit-log.js';
import type { Transaction } from '../database/database.js';
import { HookRecords } from '../hooks/hook-records.js';
import { HOOKS_AS_PROJECT, isHookRun } from '../hooks/hook-rules.js';
import { MergedPulls } from '../planning/merged-pulls.js';
import { Planner } from '../planning/planner.js';
import { planSubject } from '../plans/plan-rules.js';
import { Plans } from '../plans/plans.js';
import { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { sideKindOf } from '../runs/side-run.js';
import type { CommandRequest } from './command-handler.js';

@Injectable()
export class CancelCommand {
  constructor(
    private readonly hooks: HookRecords,
    private readonly world: WorldChecks,
    private readonly plans: Plans,
    private readonly runs: Runs,
    private readonly planner: Planner,
    private readonly merged: MergedPulls,
    private readonly audit: AuditLog,
  ) {}

  async run(tx: Transaction, { view, command, origin }: CommandRequest): Promise<Notice> {
    const cancelled: Record<'plans' | 'applies' | 'interrupted', ProjectRef[]> = {
      plans: [],
      applies: [],
      interrupted: [],
    };
    for (const run of await this.runs.listUnfinished(tx, view)) {
      if (isHookRun(run)) {
        if (!selectsAll(command.selector)) continue;
        await this.hooks.break(tx, run.id, `Cancelled by ${origin.actor}.`, 'withdrawn');
        cancelled.plans.push(HOOKS_AS_PROJECT);
        continue;
      }
      // The check before an apply ends with that apply.
      if (sideKindOf(run)) continue;
      const plan = await this.plans.get(tx, run.planId);
      if (!matchesSelector(plan, command.selector)) continue;
      if (run.phase === 'plan') {
        await this.plans.cancel(tx, plan);
        cancelled.plans.push(refOf(plan));
      } else if (run.status === 'queued') {
        await this.world.withdraw(tx, run);
        await this.runs.end(tx, run, 'withdrawn');
        cancelled.applies.push(refOf(plan));
      } else {
        await tx.update(Run, run.id, { stopRequested: true });
        cancelled.interrupted.push(refOf(plan));
      }
      const subject = planSubject(plan, run.id);
      await this.audit.record(tx, {
        ...origin,
        action: 'run.cancel',
        outcome: 'ok',
        subject,
        details: { phase: run.phase },
      });
    }
    const calledOff = view.merge ? await this.merged.callOff(tx, view, command.selector) : [];
    if (Object.values(cancelled).flat().length + calledOff.length === 0) {
      return { kind: 'nothing-to-do', command: 'cancel', selected: !selectsAll(command.selector) };
    }
    await this.planner.settleLocks(tx, view);
    return { kind: 'cancelled', ...cancelled, ...(calledOff.length > 0 && { calledOff }) };
  }
}
