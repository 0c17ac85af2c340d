import { Controller } from '@nestjs/common';
import type { Output } from '#api/endpoints';
import { Caller, type Principal } from '../auth/principal.js';
import { Route } from '../auth/route.js';
import { isoOrNull } from '../common/iso-time.js';
import { Database, type Transaction } from '../database/database.js';
import { Fleet } from '../fleet/fleet.js';
import { isHookRun } from '../hooks/hook-rules.js';
import { PlanPhase } from '../planning/plan-phase.js';
import { Visibility } from '../repositories/visibility.js';
import { Run } from '../runs/run.entity.js';
import { UNFINISHED } from '../runs/runs.js';
import { NO_PULL } from '../runs/side-run.js';
import { viewNodes, viewPhases } from './fleet-view.js';
import { viewPull } from './views.js';

@Controller()
export class WorkersController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly fleet: Fleet,
    private readonly planPhase: PlanPhase,
  ) {}

  @Route('listWorkers')
  async list(@Caller() caller: Principal): Promise<Output<'listWorkers'>> {
    const readable = new Set(await this.visibility.readableRepos(caller));
    const seesHosts = caller.permissions.includes('admin') || caller.via === 'api-secret';
    return this.database.read(async (tx) => {
      const known = await this.fleet.list(tx);
      const unfinished = await tx.find(Run, {
        where: { status: UNFINISHED },
        order: { createdAt: 'ASC', id: 'ASC' },
      });
      const shown = unfinished.filter(
        ({ status, repoId, number }) =>
          status === 'running' && number !== NO_PULL && readable.has(repoId),
      );
      const { moment } = this.fleet;
      const nodes = [];
      for (const node of viewNodes(known, unfinished, moment)) {
        const runs = [];
        for (const run of shown.filter(({ nodeId }) => nodeId === node.id))
          runs.push(await this.viewRun(tx, run));
        const driftChecks = unfinished.filter(
          ({ status, number, nodeId }) =>
            status === 'running' && number === NO_PULL && nodeId === node.id,
        ).length;
        nodes.push({ ...node, host: seesHosts ? node.host : null, runs, driftChecks });
      }
      return { phases: viewPhases(known, unfinished, moment), nodes };
    });
  }

  private async viewRun(tx: Transaction, run: Run) {
    return {
      id: run.id,
      phase: run.phase,
      pull: await viewPull(tx, run),
      project: (await this.planPhase.of(run).describe(tx, run)).project,
      ...(isHookRun(run) && { ofHooks: true as const }),
      startedAt: isoOrNull(run.startedAt),
    };
  }
}
