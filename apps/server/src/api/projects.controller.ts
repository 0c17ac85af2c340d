import { Controller } from '@nestjs/common';
import { In, type FindOptionsWhere } from 'typeorm';
import type { Input, Output } from '#api/endpoints';
import { refOf } from '#core/project';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { iso } from '../common/iso-time.js';
import { toUrlId } from '../common/url-ids.js';
import { Database, type Transaction } from '../database/database.js';
import { LockReader } from '../locks/lock-reader.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { ProjectRecords } from '../projects/project-records.js';
import { Visibility } from '../repositories/visibility.js';
import { Batch } from '../runs/batch.entity.js';
import { findStateHome } from '../state/state-homes.js';
import { latestVersion } from '../state/state-versions.js';
import { keyOf } from './key-of.js';
import { mapPage, pageOf } from './paging.js';
import { findLatestApply } from './run-queries.js';
import { viewPull } from './views.js';

type Known = Pick<Plan, 'projectKey' | 'repoId' | 'dir' | 'workspace' | 'name'>;

@Controller()
export class ProjectsController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly plans: Plans,
    private readonly records: ProjectRecords,
    private readonly locks: LockReader,
  ) {}

  @Route('listProjects')
  async list(
    @Caller() caller: Principal,
    @Given() input: Input<'listProjects'>,
  ): Promise<Output<'listProjects'>> {
    const repoIds = await this.visibility.readableRepos(caller);
    const search = input.search?.trim().toLowerCase() ?? '';
    return this.database.read(async (tx) => {
      const all = [
        ...(await listPlanned(tx, repoIds)),
        ...(await listOnlyInState(tx, { repoId: In(repoIds) })),
      ];
      const found = all.filter(({ repoId, dir, workspace, name }) =>
        [repoId, dir, workspace, name].join(' ').toLowerCase().includes(search),
      );
      return mapPage(pageOf(found, input), (project) => this.view(tx, project));
    });
  }

  @Route('getProject')
  async get(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getProject'>,
  ): Promise<Output<'getProject'>> {
    const latest = await this.database.read(
      async (tx) =>
        (await tx.findOne(Plan, {
          where: { projectKey: keyOf(id) },
          order: { createdAt: 'DESC', id: 'ASC' },
        })) ??
        (await listOnlyInState(tx, { key: keyOf(id) }))[0] ??
        null,
    );
    const project = await this.visibility.require(caller, latest);
    return this.database.read((tx) => this.view(tx, project));
  }

  private async view(tx: Transaction, project: Known): Promise<Output<'getProject'>> {
    const lock = await this.locks.find(tx, project.projectKey);
    const run = await findLatestApply(tx, project.projectKey);
    return {
      ...refOf(project),
      id: toUrlId(project.projectKey),
      repo: project.repoId,
      lockedBy: lock && (await viewPull(tx, lock)),
      unresolved: (await this.records.findUnresolved(tx, project.repoId, project))?.cause ?? null,
      lastApply: run && {
        runId: run.id,
        planId: run.planId,
        actor: (await tx.findOneByOrFail(Batch, { id: run.batchId })).origin.actor,
        outcome: (await this.plans.get(tx, run.planId)).apply?.outcome ?? null,
        at: iso(run.startedAt ?? run.createdAt),
      },
    };
  }
}

/** A managed state outlasts the plans that retention removes, and must stay within reach. */
async function listOnlyInState(
  tx: Transaction,
  where: FindOptionsWhere<ProjectRecord>,
): Promise<Known[]> {
  const records = await tx
    .createQueryBuilder(ProjectRecord, 'record')
    .where(where)
    .andWhere('NOT EXISTS (SELECT 1 FROM plans p WHERE p."projectKey" = record.key)')
    .orderBy('record.key')
    .getMany();
  const found: Known[] = [];
  for (const record of records) {
    if (await latestVersion(tx, (await findStateHome(tx, record)).key))
      found.push({ ...refOf(record), repoId: record.repoId, projectKey: record.key });
  }
  return found;
}

/** Each project under the name that its latest plan gave it. */
async function listPlanned(tx: Transaction, repoIds: string[]): Promise<Known[]> {
  const plans = await tx
    .createQueryBuilder(Plan, 'plan')
    .select([
      'plan.id',
      'plan.projectKey',
      'plan.repoId',
      'plan.dir',
      'plan.workspace',
      'plan.name',
    ])
    .where({ repoId: In(repoIds) })
    .andWhere(
      '(plan.projectKey, plan.createdAt) IN (SELECT "projectKey", MAX("createdAt") FROM plans GROUP BY "projectKey")',
    )
    .orderBy('plan.projectKey')
    .addOrderBy('plan.id', 'DESC')
    .getMany();
  return [...new Map(plans.map((plan) => [plan.projectKey, plan])).values()];
}
