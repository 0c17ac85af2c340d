import { Controller, ForbiddenException, NotFoundException } from '@nestjs/common';
import type { Input, Output } from '#api/endpoints';
import { actingUser, originOf } from '../api/acting-user.js';
import { keyOf } from '../api/key-of.js';
import { AuditLog } from '../audit/audit-log.js';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { Database } from '../database/database.js';
import { Visibility } from '../repositories/visibility.js';
import { Checks, driftSubject } from './checks.js';
import { viewCheck } from './drift-views.js';
import { DriftWatch } from './drift.entities.js';

@Controller()
export class CheckNowController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly checks: Checks,
    private readonly audit: AuditLog,
  ) {}

  @Route('checkDriftNow')
  async checkNow(
    @Caller() caller: Principal,
    @Given() { id }: Input<'checkDriftNow'>,
  ): Promise<Output<'checkDriftNow'>> {
    const projectKey = keyOf(id);
    const watch = await this.visibility.requireBy(caller, DriftWatch, { projectKey });
    const acting = await actingUser(caller, watch.repoId, { fresh: true });
    const event = { action: 'drift.request', subject: driftSubject(watch) } as const;
    if ('whyNot' in acting) {
      await this.database.transaction((tx) =>
        this.audit.record(tx, { ...originOf(caller), ...event, outcome: 'refused' }),
      );
      throw new ForbiddenException(acting.whyNot);
    }
    return this.database.transaction(async (tx) => {
      if (!(await tx.existsBy(DriftWatch, { projectKey })))
        throw new NotFoundException('This project is no longer checked for drift.');
      const check = await this.checks.request(tx, projectKey, acting.user);
      const details = { check: check.id };
      const origin = originOf(caller, acting.user);
      await this.audit.record(tx, { ...origin, ...event, outcome: 'ok', details });
      return viewCheck(check);
    });
  }
}
