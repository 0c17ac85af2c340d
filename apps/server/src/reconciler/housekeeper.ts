import { Injectable } from '@nestjs/common';
import { ApplyResults } from '../applying/apply-results.js';
import { AuditLog } from '../audit/audit-log.js';
import { Database, type Transaction } from '../database/database.js';
import { Fleet } from '../fleet/fleet.js';
import { Inbox } from '../inbox/inbox.js';
import { PlanPhase } from '../planning/plan-phase.js';
import { PlanRuns } from '../planning/plan-runs.js';
import { Leases } from '../runs/leases.js';
import type { Run } from '../runs/run.entity.js';
import { Runs } from '../runs/runs.js';

/** The work that time brings: expiry, silent workers, lost queue messages. It needs no forge. */
@Injectable()
export class Housekeeper {
  constructor(
    private readonly planPhase: PlanPhase,
    private readonly database: Database,
    private readonly runs: Runs,
    private readonly leases: Leases,
    private readonly planRuns: PlanRuns,
    private readonly applyResults: ApplyResults,
    private readonly inbox: Inbox,
    private readonly fleet: Fleet,
    private readonly audit: AuditLog,
  ) {}

  /** At start. Embedded workers die with the server, so there is no need to wait for their leases. */
  recoverOwnRuns(): Promise<void> {
    return this.database.transaction(async (tx) => this.lose(tx, await this.leases.listOwn(tx)));
  }

  /** `judgeSilence` is false while workers may have been unable to reach us. */
  async pass({ judgeSilence = true } = {}): Promise<void> {
    await this.database.transaction(async (tx) => {
      if (judgeSilence) await this.lose(tx, await this.leases.listExpired(tx));
      await this.planRuns.expireOverdue(tx);
      await this.runs.offerQueued(tx);
      await this.inbox.prune(tx);
      await this.fleet.prune(tx);
      await this.audit.checkpoint(tx);
    });
    await this.database.scrub();
  }

  offerQueued(): Promise<void> {
    return this.database.transaction((tx) => this.runs.offerQueued(tx));
  }

  private async lose(tx: Transaction, runs: Run[]): Promise<void> {
    for (const run of runs) {
      if (run.phase === 'plan') await this.planPhase.lose(tx, run);
      else await this.applyResults.lose(tx, run);
    }
  }
}
