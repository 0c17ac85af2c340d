import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import type { PlanBasis } from '#core/gate/staleness';
import type { StateOperation } from '#core/operation';
import { refOf } from '#core/project';
import { SYSTEM, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { ownedBy, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { LockReader } from '../locks/lock-reader.js';
import { Locks } from '../locks/locks.js';
import { Outbox } from '../outbox/outbox.js';
import { planSubject, wantsLock } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { ProjectRecords } from '../projects/project-records.js';
import { isGivenUp, Proposals, type Member } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import type { PullView } from '../proposals/pull-reader.js';
import type { Batch } from '../runs/batch.entity.js';
import { Runs, type NewBatch } from '../runs/runs.js';
import { operationOfNewPlan } from './operation-moves.js';
import { shaperOf } from './project-moves.js';
import type { Survey, Target } from './survey.js';
import { explainTargetProblem } from './target-problems.js';

export interface PlanOrder {
  member: Member;
  target: Target;
  reason: string;
  /** Nothing but a command has brought the project into the pull. */
  onlyRequested: boolean;
  operation?: StateOperation;
}

/** Starts plans, and keeps a pull's locks in step with the plans it has. */
@Injectable()
export class Planner {
  constructor(
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly plans: Plans,
    private readonly runs: Runs,
    private readonly locks: Locks,
    private readonly lockReader: LockReader,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async basisOf(tx: Transaction, view: PullView, target: Target): Promise<PlanBasis> {
    const dependencyVersions: [string, number][] = [];
    for (const { name, projectKey } of target.dependencies) {
      dependencyVersions.push([name, await this.projects.stateVersion(tx, projectKey)]);
    }
    return {
      headSha: view.pull.headSha,
      baseBranch: view.pull.baseBranch,
      interruptionId: view.interruptionId,
      inputsDigest: target.inputsDigest,
      configDigest: target.configDigest,
      stateVersion: await this.projects.stateVersion(tx, target.projectKey),
      dependencyVersions: Object.fromEntries(dependencyVersions),
    };
  }

  async start(
    tx: Transaction,
    view: PullView,
    survey: Survey,
    orders: PlanOrder[],
    asked: Omit<NewBatch, 'phase'>,
  ) {
    const warnings = [
      ...survey.found.checkout.warnings,
      ...orders.flatMap(({ target }) => target.warnings),
    ];
    const inTurn = !survey.found.checkout.plansInParallel;
    const batch = await this.runs.createBatch(tx, view, {
      ...asked,
      phase: 'plan',
      warnings,
      inTurn,
    });
    const runnable: string[] = [];
    for (const order of orders) {
      const { project, plan: previous } = order.member;
      if (previous) await this.plans.void(tx, previous, 'replaced', asked.origin);
      const plan = await this.create(tx, view, survey, order, batch);
      await tx.update(PullProject, project.id, { planId: plan.id });
      if (plan.status === 'planning') runnable.push(plan.id);
      await this.audit.record(tx, {
        ...asked.origin,
        action: 'plan.request',
        outcome: order.target.problem ? 'refused' : 'ok',
        subject: planSubject(plan),
        details: {
          args: plan.args,
          operation: plan.operation ?? undefined,
          causes: asked.causes,
          base: survey.found.baseSha,
          problem: order.target.problem ?? undefined,
        },
      });
    }
    const { waits } = await this.settleLocks(tx, view);
    if (waits) await tx.update(Plan, { id: In(runnable) }, { preview: true });
    await this.runs.startBatch(tx, batch, runnable);
  }

  async remove(tx: Transaction, { project, plan }: Member, origin: Origin = SYSTEM): Promise<void> {
    if (plan) await this.plans.void(tx, plan, 'left', origin);
    await tx.delete(PullProject, project.id);
  }

  /** Call this after any change to a pull's plans. */
  async settleLocks(tx: Transaction, pull: PullAddress): Promise<{ waits: boolean }> {
    const members = await this.proposals.members(tx, pull);
    const isMerged = Boolean((await this.proposals.find(tx, pull))?.awaited);
    const needLocks = (await this.lockReader.areKeptBy(tx, pull)) ? members : [];
    const wanted = needLocks.flatMap((member) => {
      // A merge that keeps its locks does so whatever becomes of its plans.
      const wants = isMerged ? !isGivenUp(member) : member.plan && wantsLock(member.plan);
      const project = member.plan ?? {
        ...refOf(member.project),
        projectKey: member.project.projectKey,
        repoId: pull.repoId,
      };
      return wants && this.lockReader.modeOf(project) === 'on_plan' ? project.projectKey : [];
    });
    await this.outbox.refreshStatuses(tx, pull);
    return this.locks.settle(tx, pull, [...new Set(wanted)]);
  }

  private async create(
    tx: Transaction,
    view: PullView,
    survey: Survey,
    order: PlanOrder,
    batch: Batch,
  ) {
    const { target } = order;
    const plan = tx.create(Plan, {
      ...ownedBy(view),
      ...refOf(target.project),
      id: randomUUID(),
      batchId: batch.id,
      projectKey: target.projectKey,
      reason: order.reason,
      createdAt: this.runtime.now(),
      commitSha: target.removal ? survey.found.baseSha : survey.found.commitSha,
      removal: target.removal,
      baseSha: survey.found.baseSha,
      hookFilesId: target.removal ? null : survey.found.hookFilesId,
      basis: await this.basisOf(tx, view, target),
      dependencyKeys: target.dependencies.map(({ projectKey }) => projectKey),
      diffDigest: target.removal ? survey.found.diffDigest : survey.found.changesDigest,
      args: target.args,
      shapedBy: shaperOf(
        { args: target.args, onlyRequested: order.onlyRequested },
        order.member.plan,
        batch.origin.actor,
      ),
      ...operationOfNewPlan(order.operation, order.member.plan, batch.origin),
      engine: target.engine,
      overrides: target.overrides,
      managedState: target.managedState,
      preview: false,
      verified: true,
      status: target.problem ? 'failed' : 'planning',
      failure: explainTargetProblem(target, order.member.project.applied !== 'no'),
    });
    await tx.insert(Plan, plan);
    return plan;
  }
}
