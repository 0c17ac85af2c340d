import { Injectable } from '@nestjs/common';
import { isDestroyPlan, isPartialPlan } from '#core/comment/plan-args';
import { isKeptBy } from '#core/gate/cures';
import { destroys } from '#core/gate/order';
import { isRecovery } from '#core/operation';
import type { ApplyResult } from '#core/run-gateway';
import { mayHaveWritten } from '#core/states';
import { SYSTEM, WORKER, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { projectSubject } from '../audit/subjects.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { Announcer } from '../notifications/announcer.js';
import { Outbox } from '../outbox/outbox.js';
import { findManagedLock } from '../planning/lock-sightings.js';
import { bundleOf, isSettled, planSubject } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { ProjectRecords } from '../projects/project-records.js';
import { Proposals } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import { Batch } from '../runs/batch.entity.js';
import { rescuedStateOf } from '../runs/run-artifacts.js';
import { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';
import { ManagedStates } from '../state/managed-states.js';
import { Vault } from '../vault/vault.js';
import { summarise } from './apply-summary.js';
import { isLive } from './live-applies.js';

const SILENCE: ApplyResult = {
  outcome: 'unknown',
  output: '',
  completed: [],
  stateRescued: false,
  lineage: null,
};

/** Records how an apply ended. It is never run again. */
@Injectable()
export class ApplyResults {
  constructor(
    private readonly plans: Plans,
    private readonly runs: Runs,
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly states: ManagedStates,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
    private readonly announcer: Announcer,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async finish(tx: Transaction, run: Run, result: ApplyResult): Promise<void> {
    await this.states.endAccess(tx, run.id);
    if (!result.stateRescued) await this.vault.destroy(tx, rescuedStateOf(run.id).id);
    await this.record(tx, run, await this.releaseManagedLock(tx, run, result), WORKER);
  }

  /** The worker may be alive, so it keeps its access to state, and its result is still taken. */
  async lose(tx: Transaction, run: Run): Promise<void> {
    await this.record(tx, run, SILENCE, SYSTEM);
  }

  /** Has every open pull whose plans rest on this project's state look at them again. */
  async announceStateChange(tx: Transaction, repoId: string, projectKey: string): Promise<void> {
    for (const proposal of await this.proposals.listOpen(tx, repoId)) {
      const members = await this.proposals.members(tx, proposal);
      const affected = members.some(
        ({ project, plan }) =>
          project.projectKey === projectKey || plan?.dependencyKeys.includes(projectKey),
      );
      if (affected) await this.outbox.sync(tx, proposal);
    }
  }

  /** The server's half of releasing a lock on managed state. Returns the result as it then stands. */
  private async releaseManagedLock(tx: Transaction, run: Run, result: ApplyResult) {
    const plan = await this.plans.get(tx, run.planId);
    const { operation } = plan;
    if (!plan.managedState || operation?.kind !== 'state-unlock' || result.outcome !== 'applied')
      return result;
    const lock = await findManagedLock(tx, plan);
    if (!lock?.run || lock.holder.id !== operation.lockId) return result;
    if (isLive(lock.run, this.runtime.now(), this.runtime.settings.leaseTimeoutMs)) {
      const output = `Run ${lock.run.id} holds the lock, and its worker is alive. Nothing was released.`;
      return { ...result, outcome: 'not-started', output } as const;
    }
    await this.states.endAccess(tx, lock.run.id);
    return result;
  }

  /** Once the backend has the state that an apply could not save, nothing about it is in doubt. */
  private async settleByPush(tx: Transaction, run: Run, plan: Plan): Promise<void> {
    for (const record of await this.projects.listUnresolved(tx, plan.repoId)) {
      if (!isKeptBy(plan.operation, record.openRunId)) continue;
      await this.projects.resolve(tx, record);
      const { origin } = await tx.findOneByOrFail(Batch, { id: run.batchId });
      await this.audit.record(tx, {
        ...origin,
        action: 'project.resolve',
        outcome: 'ok',
        subject: { ...projectSubject(plan, record), run: record.openRunId ?? undefined },
        details: { was: record.unresolved, pushedBy: run.id },
      });
    }
  }

  /** The sync plans them again, but a status or an automerge would not wait for it. */
  private async outdateDependants(tx: Transaction, applied: Plan): Promise<void> {
    for (const { plan } of await this.proposals.members(tx, applied)) {
      if (plan?.dependencyKeys.includes(applied.projectKey) && isSettled(plan) && !destroys(plan))
        await this.plans.void(tx, plan, 'replaced', SYSTEM);
    }
  }

  private async record(
    tx: Transaction,
    run: Run,
    result: ApplyResult,
    origin: Origin,
  ): Promise<void> {
    const plan = await this.plans.get(tx, run.planId);
    if (!plan.state) throw new Error(`Plan ${plan.id} was applied without a known backend.`);
    const { outcome, completed, stateRescued } = result;
    const apply = await summarise(tx, run, plan, result);
    await tx.update(Plan, plan.id, { apply });
    await tx.update(Run, run.id, { output: result.output });
    await this.vault.destroy(tx, bundleOf(plan).id);
    // An empty workspace or a recovery is none of this pull's code, which a merge would keep.
    const leavesNothing = plan.operation?.kind === 'create-workspace' || isRecovery(plan.operation);
    if (mayHaveWritten(outcome) && !leavesNothing) {
      const destroyed =
        outcome === 'applied' && isDestroyPlan(plan.args) && !isPartialPlan(plan.args);
      await tx.update(
        PullProject,
        { planId: plan.id },
        { applied: destroyed ? 'destroyed' : 'yes' },
      );
    }
    const state = { ...plan.state, lineage: result.lineage ?? plan.state.lineage };
    await this.projects.recordApplyEnd(tx, plan, { runId: run.id, apply, state });
    await this.outdateDependants(tx, plan);

    const lost = result === SILENCE;
    await this.audit.record(tx, {
      ...origin,
      action: lost ? 'run.lose' : 'apply.finish',
      outcome,
      subject: planSubject(plan, run.id),
      details: {
        operation: plan.operation ?? undefined,
        completed: completed.length,
        stateRescued,
        stateLock: apply.stateLock,
        verified: plan.verified,
      },
    });
    if (outcome === 'applied' && plan.operation) await this.settleByPush(tx, run, plan);
    await this.audit.checkpoint(tx);
    await this.runs.end(tx, run, lost ? 'lost' : outcome);
    await this.announcer.applyEnded(tx, run, plan, outcome);
    await this.announceStateChange(tx, plan.repoId, plan.projectKey);
  }
}
