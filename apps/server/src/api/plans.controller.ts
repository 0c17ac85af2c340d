import { Controller } from '@nestjs/common';
import { In, LessThan } from 'typeorm';
import type { Input, Output } from '#api/endpoints';
import { steersPlan } from '#core/comment/plan-args';
import { OPERATION_TITLES } from '#core/operation';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { isDriftFix } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { Plan } from '../plans/plan.entity.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import { planCaveats, serverCaveats } from '../reports/text/caveats.js';
import { operationHeadline } from '../reports/text/operation-text.js';
import { frozenCaveats } from '../reports/text/frozen-text.js';
import { code } from '../reports/text/markdown.js';
import { Visibility } from '../repositories/visibility.js';
import { Run } from '../runs/run.entity.js';
import { GateReader } from './gate-reader.js';
import { keyOf } from './key-of.js';
import { mapPage, pageOf, queryPage } from './paging.js';
import {
  countByAction,
  countByRule,
  differences,
  foldDefaultTags,
  matches,
} from './plan-changes.js';
import { PlanReader } from './plan-reader.js';
import { asProse, viewPlan } from './views.js';
import { worldWarnings } from './world-warning.js';

const MOST_DESTROYS = 200;

@Controller()
export class PlansController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly plans: PlanReader,
    private readonly gate: GateReader,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Route('listPlans')
  async list(
    @Caller() caller: Principal,
    @Given() input: Input<'listPlans'>,
  ): Promise<Output<'listPlans'>> {
    const where = {
      repoId: In(await this.visibility.readableRepos(caller, input.repo)),
      ...(input.pull && { proposalId: keyOf(input.pull) }),
      ...(input.project && { projectKey: keyOf(input.project) }),
    };
    return this.database.read(async (tx) => {
      const page = await queryPage(input, (range) =>
        tx.find(Plan, { ...range, where, order: { createdAt: 'DESC', id: 'ASC' } }),
      );
      return mapPage(page, (plan) => viewPlan(tx, plan));
    });
  }

  @Route('getPlan')
  async get(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getPlan'>,
  ): Promise<Output<'getPlan'>> {
    const plan = await this.plans.require(caller, id);
    const { resources, awaited = [], frozenSecrets } = await this.plans.reviewOf(plan);
    const hazards = await this.plans.hazardsOf(plan);
    const { proposalId, projectKey, engine } = plan;
    return this.database.read(async (tx) => {
      const siblings = await tx.find(PullProject, {
        where: { proposalId, projectKey },
        order: { position: 'ASC', id: 'ASC' },
      });
      const member = siblings.find(({ name }) => name === plan.name) ?? siblings[0];
      const runs = await tx.find(Run, {
        where: { planId: id },
        order: { createdAt: 'ASC', id: 'ASC' },
      });
      return {
        ...(await viewPlan(tx, plan)),
        reason: plan.reason,
        args: plan.args,
        engine: engine && `${engine.name} ${engine.version}`,
        backend: plan.state?.backend ?? null,
        operation: plan.operation && OPERATION_TITLES[plan.operation.kind],
        warnings: [
          ...(await worldWarnings(tx, plan, runs)),
          ...(steersPlan(plan.args) ? [`Planned with ${code(plan.args.join(' '))}.`] : []),
          ...[operationHeadline(plan)].filter((line) => line !== null),
          ...planCaveats(plan, { hasStatus: !isDriftFix(plan) }),
          ...frozenCaveats(frozenSecrets),
          ...serverCaveats(this.runtime.settings.execution),
        ].map(asProse),
        published: plan.commentId !== null,
        destroys: resources
          .flatMap(({ address, action }) =>
            action === 'delete' || action === 'replace' ? { address, action } : [],
          )
          .slice(0, MOST_DESTROYS),
        resourceCounts: countByAction(resources),
        hazards: hazards && countByRule(hazards),
        awaitedCount: awaited.length,
        policies: plan.policies ?? [],
        currentPlanId: member?.planId ?? null,
        runs,
      };
    });
  }

  @Route('listPlanResources')
  async resources(
    @Caller() caller: Principal,
    @Given() input: Input<'listPlanResources'>,
  ): Promise<Output<'listPlanResources'>> {
    const { resources, outputs } = await this.plans.reviewOf(
      await this.plans.require(caller, input.id),
    );
    const found = resources.filter((resource) => matches(resource, input));
    return {
      ...pageOf(input.defaultTags === 'fold' ? foldDefaultTags(found) : found, input),
      outputs,
    };
  }

  @Route('getPlanOutput')
  async output(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getPlanOutput'>,
  ): Promise<Output<'getPlanOutput'>> {
    return { text: (await this.plans.reviewOf(await this.plans.require(caller, id))).text };
  }

  @Route('comparePlan')
  async compare(
    @Caller() caller: Principal,
    @Given() input: Input<'comparePlan'>,
  ): Promise<Output<'comparePlan'>> {
    const plan = await this.plans.require(caller, input.id);
    const { proposalId, projectKey, createdAt, fingerprint } = plan;
    const where = {
      proposalId,
      projectKey,
      createdAt: LessThan(createdAt),
      fingerprint: IsSet(),
    };
    const previous =
      fingerprint === null
        ? null
        : await this.database.read((tx) =>
            tx.findOne(Plan, { where, order: { createdAt: 'DESC', id: 'ASC' } }),
          );
    if (!previous) return { ...pageOf([], input), previous: null, sameFingerprint: false };
    const [before, after] = [await this.plans.reviewOf(previous), await this.plans.reviewOf(plan)];
    return {
      ...pageOf(differences(before.resources, after.resources), input),
      previous: await this.database.read((tx) => viewPlan(tx, previous)),
      sameFingerprint: previous.fingerprint === fingerprint,
    };
  }

  @Route('getPlanGate')
  async checkGate(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getPlanGate'>,
  ): Promise<Output<'getPlanGate'>> {
    return this.gate.read(caller, await this.plans.require(caller, id));
  }
}
