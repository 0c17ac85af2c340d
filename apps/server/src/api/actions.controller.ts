import { Controller } from '@nestjs/common';
import type { Input } from '#api/endpoints';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { ConsoleAction } from '../commands/console-action.entity.js';
import { Database } from '../database/database.js';
import { Visibility } from '../repositories/visibility.js';
import { ActionDesk } from './action-desk.js';
import { PlanReader } from './plan-reader.js';

@Controller()
export class ActionsController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly plans: PlanReader,
    private readonly desk: ActionDesk,
  ) {}

  @Route('approvePlan')
  async approve(@Caller() caller: Principal, @Given() { id, accept }: Input<'approvePlan'>) {
    return this.desk.actOn(caller, await this.plans.require(caller, id), {
      name: 'approve',
      accept,
    });
  }

  @Route('approvePolicies')
  async approvePolicies(
    @Caller() caller: Principal,
    @Given() { id, policySet }: Input<'approvePolicies'>,
  ) {
    return this.desk.actOn(caller, await this.plans.require(caller, id), {
      name: 'approve_policies',
      policySet: policySet ?? null,
      clear: false,
    });
  }

  @Route('applyPlan')
  async apply(@Caller() caller: Principal, @Given() { id }: Input<'applyPlan'>) {
    return this.desk.actOn(caller, await this.plans.require(caller, id), { name: 'apply' });
  }

  @Route('planAgain')
  async planAgain(@Caller() caller: Principal, @Given() { id }: Input<'planAgain'>) {
    const plan = await this.plans.require(caller, id);
    return this.desk.actOn(caller, plan, { name: 'plan', args: plan.args });
  }

  @Route('discardPlan')
  async discard(@Caller() caller: Principal, @Given() { id }: Input<'discardPlan'>) {
    return this.desk.actOn(caller, await this.plans.require(caller, id), { name: 'unlock' });
  }

  @Route('cancelPlan')
  async cancel(@Caller() caller: Principal, @Given() { id }: Input<'cancelPlan'>) {
    return this.desk.actOn(caller, await this.plans.require(caller, id), { name: 'cancel' });
  }

  @Route('resolvePlan')
  async resolve(@Caller() caller: Principal, @Given() { id, reason }: Input<'resolvePlan'>) {
    return this.desk.actOn(
      caller,
      await this.plans.require(caller, id),
      { name: 'resolve' },
      reason,
    );
  }

  @Route('getAction')
  async get(@Caller() caller: Principal, @Given() { id }: Input<'getAction'>) {
    const action = await this.visibility.requireBy(caller, ConsoleAction, { id });
    return this.database.read((tx) => this.desk.view(tx, action));
  }
}
