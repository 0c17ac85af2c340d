import { Controller } from '@nestjs/common';
import type { Input, Output } from '#api/endpoints';
import { projectLabel } from '#core/project';
import { In, Not } from 'typeorm';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { iso, isoOrNull } from '../common/iso-time.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Plans } from '../plans/plans.js';
import { blockerText } from '../reports/text/blocker-text.js';
import { sayWith } from '../reports/text/markdown.js';
import { Visibility } from '../repositories/visibility.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';
import { SIDE_RUN_KINDS } from '../runs/side-run.js';
import { inConsoleWords } from './console-words.js';
import { keyOf } from './key-of.js';
import { mapPage, queryPage } from './paging.js';
import { ofProject } from './run-queries.js';
import { viewPlan } from './views.js';

const HAS_PLAN = Not(In(SIDE_RUN_KINDS));

@Controller()
export class RunsController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly plans: Plans,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Route('listRuns')
  async list(
    @Caller() caller: Principal,
    @Given() input: Input<'listRuns'>,
  ): Promise<Output<'listRuns'>> {
    const where = {
      repoId: In(await this.visibility.readableRepos(caller, input.repo)),
      planId: HAS_PLAN,
      ...(input.phase && { phase: input.phase }),
      ...(input.project && ofProject(keyOf(input.project))),
    };
    return this.database.read(async (tx) => {
      const page = await queryPage(input, (range) =>
        tx.find(Run, { ...range, where, order: { createdAt: 'DESC', id: 'ASC' } }),
      );
      return mapPage(page, (run) => this.view(tx, run));
    });
  }

  @Route('getRun')
  async get(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getRun'>,
  ): Promise<Output<'getRun'>> {
    const run = await this.visibility.requireBy(caller, Run, { id, planId: HAS_PLAN });
    return this.database.read((tx) => this.view(tx, run));
  }

  private async view(tx: Transaction, run: Run): Promise<Output<'getRun'>> {
    const { id, phase, status, stopRequested } = run;
    const plan = await this.plans.get(tx, run.planId);
    const { origin, refusals } = await tx.findOneByOrFail(Batch, { id: run.batchId });
    const blockers =
      refusals.find(({ project }) => projectLabel(project) === projectLabel(plan))?.blockers ?? [];
    const say = sayWith(this.runtime.settings.executableName);
    const hasApplied = phase === 'apply' && (status === 'finished' || status === 'lost');
    return {
      id,
      phase,
      status,
      stopRequested,
      outcome: hasApplied ? (plan.apply?.outcome ?? null) : null,
      actor: origin.actor,
      plan: await viewPlan(tx, plan),
      refusal: blockers.map((blocker) => inConsoleWords(plan, blockerText(blocker, plan, say))),
      createdAt: iso(run.createdAt),
      startedAt: isoOrNull(run.startedAt),
      endedAt: isoOrNull(run.endedAt),
    };
  }
}
