import { Controller } from '@nestjs/common';
import { In } from 'typeorm';
import type { Input, Output } from '#api/endpoints';
import { actingUser } from '../api/acting-user.js';
import { keyOf } from '../api/key-of.js';
import { mapPage, pageOf, queryPage } from '../api/paging.js';
import { viewPull } from '../api/views.js';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { Database } from '../database/database.js';
import { Visibility } from '../repositories/visibility.js';
import { currentChecks, findingsOf, urgencyOf, viewCheck, viewWatch } from './drift-views.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';

@Controller()
export class DriftController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
  ) {}

  @Route('listDriftProjects')
  async list(
    @Caller() caller: Principal,
    @Given() input: Input<'listDriftProjects'>,
  ): Promise<Output<'listDriftProjects'>> {
    const repoIds = await this.visibility.readableRepos(caller);
    const search = input.search?.trim().toLowerCase() ?? '';
    return this.database.read(async (tx) => {
      const where = { repoId: In(repoIds) };
      const watches = await tx.find(DriftWatch, { where, order: { projectKey: 'ASC' } });
      const checks = await currentChecks(tx, repoIds);
      const urgency = ({ latestId }: DriftWatch) => urgencyOf(checks.get(latestId));
      const found = watches
        .filter(({ repoId, project }) =>
          [repoId, ...Object.values(project ?? {})].join(' ').toLowerCase().includes(search),
        )
        .toSorted((a, b) => urgency(a) - urgency(b));
      const page = pageOf(found, input);
      return { ...page, items: page.items.map((watch) => viewWatch(watch, checks)) };
    });
  }

  @Route('getDriftProject')
  async get(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getDriftProject'>,
  ): Promise<Output<'getDriftProject'>> {
    const { repoId, projectKey } = await this.findWatch(caller, id);
    const canCheck = 'user' in (await actingUser(caller, repoId));
    return this.database.read(async (tx) => {
      const watch = await tx.findOneByOrFail(DriftWatch, { projectKey });
      return { ...viewWatch(watch, await currentChecks(tx, [repoId])), canCheck };
    });
  }

  @Route('listDriftChecks')
  async history(
    @Caller() caller: Principal,
    @Given() input: Input<'listDriftChecks'>,
  ): Promise<Output<'listDriftChecks'>> {
    const { projectKey } = await this.findWatch(caller, input.id);
    const order = { createdAt: 'DESC', id: 'ASC' } as const;
    const page = await this.database.read((tx) =>
      queryPage(input, (range) => tx.find(DriftCheck, { where: { projectKey }, order, ...range })),
    );
    return { ...page, items: page.items.map(viewCheck) };
  }

  @Route('getDriftCheck')
  async check(
    @Caller() caller: Principal,
    @Given() input: Input<'getDriftCheck'>,
  ): Promise<Output<'getDriftCheck'>> {
    const check = await this.visibility.requireBy(caller, DriftCheck, { id: input.id });
    return this.database.read(async (tx) => {
      const page = pageOf(check.counts ? await findingsOf(tx, check.id) : [], input);
      const findings = await mapPage(page, async ({ pull: number, ...finding }) => ({
        ...finding,
        pull: number === null ? null : await viewPull(tx, { repoId: check.repoId, number }),
      }));
      return { ...viewCheck(check), findings: { ...findings, total: page.total } };
    });
  }

  private findWatch(caller: Principal, id: string): Promise<DriftWatch> {
    return this.visibility.requireBy(caller, DriftWatch, { projectKey: keyOf(id) });
  }
}
