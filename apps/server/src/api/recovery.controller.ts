import { BadRequestException, Controller } from '@nestjs/common';
import type { Input, Output } from '#api/endpoints';
import { isRecovery } from '#core/operation';
import type { RecoveryRequest } from '#core/recovery';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { Database, type Transaction } from '../database/database.js';
import { LockReader } from '../locks/lock-reader.js';
import { findManagedLock, recallLock } from '../planning/lock-sightings.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecords } from '../projects/project-records.js';
import { Proposals } from '../proposals/proposals.js';
import { Visibility } from '../repositories/visibility.js';
import { Run } from '../runs/run.entity.js';
import { ActionDesk } from './action-desk.js';
import { PlanReader } from './plan-reader.js';
import { findLatestApply } from './run-queries.js';
import { viewPull } from './views.js';

type Recovery = Output<'getRunRecovery'>;

const NO_WAYS_OUT = { unresolved: null, lockStatus: 'unknown', lock: null, via: null } as const;

@Controller()
export class RecoveryController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly plans: PlanReader,
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly locks: LockReader,
    private readonly desk: ActionDesk,
  ) {}

  @Route('getRunRecovery')
  async get(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getRunRecovery'>,
  ): Promise<Recovery> {
    const run = await this.visibility.requireBy(caller, Run, { id });
    const plan = await this.plans.require(caller, run.planId);
    // A refused run shares its plan with the run that applied it.
    const apply = run.phase !== 'apply' || run.startedAt === null ? null : plan.apply;
    return {
      tainted: apply?.tainted ?? null,
      unrecorded: apply?.unrecorded ?? [],
      done: apply?.completed.length ?? 0,
      remaining: apply?.remaining?.count ?? null,
      ...(apply ? await this.database.read((tx) => this.waysOut(tx, run, plan)) : NO_WAYS_OUT),
    };
  }

  @Route('recoverPlan')
  async recover(@Caller() caller: Principal, @Given() input: Input<'recoverPlan'>) {
    const plan = await this.plans.require(caller, input.id);
    return this.desk.actOn(caller, plan, { name: 'recover', request: requestOf(input) });
  }

  /** Only for the project's latest apply, and for those since the one that is unresolved. */
  private async waysOut(tx: Transaction, run: Run, plan: Plan) {
    const { cause, runId } = (await this.projects.findUnresolved(tx, plan.repoId, plan)) ?? {};
    const marked = runId === undefined ? null : await tx.findOneBy(Run, { id: runId });
    const first = marked ?? (await findLatestApply(tx, plan.projectKey));
    if ((run.startedAt ?? 0) < (first?.startedAt ?? 0)) return NO_WAYS_OUT;
    const lock = plan.managedState
      ? ((await findManagedLock(tx, plan))?.holder ?? null)
      : (await recallLock(tx, plan)).lock;
    return {
      unresolved: marked && cause ? { cause, runId: marked.id, planId: marked.planId } : null,
      lockStatus: lock ? 'held' : lock === null ? 'free' : 'unknown',
      lock: lock ? { ...lock, leftBy: lock.leftBy ?? null } : null,
      via: await this.findVia(tx, plan),
    } as const;
  }

  /** Only the pull that holds the project's lock could apply it. */
  private async findVia(tx: Transaction, applied: Plan): Promise<Recovery['via']> {
    const holder = (await this.locks.find(tx, applied.projectKey)) ?? applied;
    const open = await this.proposals.listOpen(tx, applied.repoId);
    const holds = ({ number }: { number: number }) => Number(number === holder.number);
    for (const pull of open.toSorted((a, b) => holds(b) - holds(a))) {
      const members = await this.proposals.members(tx, pull);
      const plan = members.find((one) => one.plan?.projectKey === applied.projectKey)?.plan;
      if (!plan) continue;
      const waits = plan.voidedBy === null && ['planning', 'ready'].includes(plan.status);
      return {
        planId: plan.id,
        pull: await viewPull(tx, pull),
        isRecovery: waits && isRecovery(plan.operation),
      };
    }
    return null;
  }
}

function requestOf({ verb, lockId }: Input<'recoverPlan'>): RecoveryRequest {
  if (verb !== 'unlock' && lockId === undefined) return { verb };
  if (verb === 'unlock' && lockId !== undefined) return { verb, lockId };
  throw new BadRequestException('Give lockId with the verb unlock, and with no other.');
}
