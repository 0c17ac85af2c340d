import { Controller } from '@nestjs/common';
import type { Input, Output } from '#api/endpoints';
import { keyOf } from '../api/key-of.js';
import { mapPage, queryPage } from '../api/paging.js';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { iso, isoOrNull } from '../common/iso-time.js';
import { toUrlId } from '../common/url-ids.js';
import { Database, type Transaction } from '../database/database.js';
import { DriftFix } from '../drift-fixes/drift-fix.entity.js';
import { titleOf } from '../drift-fixes/fix-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Visibility } from '../repositories/visibility.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';
import { FixDesk } from './fix-desk.js';
import { movedOnWarning, NOT_REFRESH_ONLY } from './fix-offers.js';

@Controller()
export class FixesController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly desk: FixDesk,
  ) {}

  @Route('getDriftWaysOut')
  async offers(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getDriftWaysOut'>,
  ): Promise<Output<'getDriftWaysOut'>> {
    const check = await this.visibility.requireBy(caller, DriftCheck, { id });
    const acting = await this.desk.acting(caller, check.repoId, 'plan');
    return this.database.read(async (tx) => ({
      offers: await this.desk.offersOf(tx, check),
      whyNot: (await this.desk.whyNotNow(tx, check)) ?? ('user' in acting ? null : acting.whyNot),
    }));
  }

  @Route('startDriftFix')
  async start(@Caller() caller: Principal, @Given() { id, kind }: Input<'startDriftFix'>) {
    const check = await this.visibility.requireBy(caller, DriftCheck, { id });
    const fix = await this.desk.start(caller, check, kind);
    return this.database.read((tx) => viewFix(tx, fix));
  }

  @Route('listDriftFixes')
  async list(@Caller() caller: Principal, @Given() input: Input<'listDriftFixes'>) {
    const where = { projectKey: keyOf(input.id) };
    await this.visibility.requireBy(caller, DriftWatch, where);
    return this.database.read(async (tx) => {
      const page = await queryPage(input, (range) =>
        tx.find(DriftFix, { ...range, where, order: { number: 'ASC' } }),
      );
      return mapPage(page, (fix) => viewFix(tx, fix));
    });
  }

  @Route('getDriftFix')
  async get(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getDriftFix'>,
  ): Promise<Output<'getDriftFix'>> {
    const fix = await this.requireFix(caller, id);
    const canWithdraw =
      fix.ending === null && 'user' in (await this.desk.acting(caller, fix.repoId, 'unlock'));
    return { ...(await this.database.read((tx) => viewFix(tx, fix))), canWithdraw };
  }

  @Route('withdrawDriftFix')
  async withdraw(@Caller() caller: Principal, @Given() { id }: Input<'withdrawDriftFix'>) {
    const fix = await this.desk.withdraw(caller, await this.requireFix(caller, id));
    return this.database.read((tx) => viewFix(tx, fix));
  }

  private requireFix(caller: Principal, id: string): Promise<DriftFix> {
    return this.visibility.requireBy(caller, DriftFix, { id: keyOf(id) });
  }
}

async function viewFix(tx: Transaction, fix: DriftFix): Promise<Output<'startDriftFix'>> {
  const { number, kind, project, author, branch, ending } = fix;
  const plan = await tx.findOne(Plan, {
    where: { proposalId: fix.id },
    order: { createdAt: 'DESC' },
  });
  const warnings = [...fix.warnings];
  if (kind === 'revert' && plan && plan.basis.headSha !== fix.checkedSha)
    warnings.push(movedOnWarning(branch));
  const { add = 0, change = 0, destroy = 0 } = plan?.counts ?? {};
  if (kind === 'record' && add + change + destroy > 0) warnings.unshift(NOT_REFRESH_ONLY);
  return {
    id: toUrlId(fix.id),
    repo: fix.repoId,
    number,
    title: titleOf(fix),
    kind,
    project,
    projectId: toUrlId(fix.projectKey),
    author,
    branch,
    warnings,
    planId: plan?.id ?? null,
    createdAt: iso(fix.createdAt),
    expiresAt: iso(fix.expiresAt),
    ending,
    endedAt: isoOrNull(fix.endedAt),
  };
}
