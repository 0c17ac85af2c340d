import { Injectable } from '@nestjs/common';
import { UnavailableError } from '#core/errors';
import type { ApprovalTally } from '#core/gate/approvals';
import { GateKeeper } from '../applying/gate-keeper.js';
import { WHAT_IF } from '../applying/what-if.js';
import { Approvals } from '../approvals/approvals.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Surveyor, type Surveyed } from '../planning/surveyor.js';
import type { Plan } from '../plans/plan.entity.js';
import { PullReader } from '../proposals/pull-reader.js';
import type { Repository } from '../repositories/repositories.js';

/** Asks the gate, so that a comment never promises an approval that would not count. */
@Injectable()
export class CarriedApprovals {
  constructor(
    private readonly database: Database,
    private readonly approvals: Approvals,
    private readonly reader: PullReader,
    private readonly surveyor: Surveyor,
    private readonly gate: GateKeeper,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** The approvals of each plan, by its id. Most plans have none, and cost no request. */
  async read(repository: Repository, plans: Plan[]): Promise<Map<string, ApprovalTally>> {
    const tallies = new Map<string, ApprovalTally>();
    let view: Surveyed | undefined;
    try {
      for (const plan of plans) {
        const carried = await this.database.transaction((tx) =>
          this.approvals.listCarriedTo(tx, plan),
        );
        if (carried.length === 0) continue;
        view ??= await this.surveyor.survey(await this.reader.read(repository, plan.number));
        const evidence = await this.gate.gather(view, plan, plan);
        const verdict = await this.database.transaction((tx) =>
          this.gate.check(tx, evidence, WHAT_IF),
        );
        tallies.set(plan.id, verdict.approvals);
      }
    } catch (error) {
      // A lasting refusal must not keep the plan from being published. An apply will report it.
      if (error instanceof UnavailableError) throw error;
      this.runtime.logger.warn(
        { err: error, repo: repository.id, pull: plans[0]?.number },
        'Cannot tell which approvals carry over, so the plan comment leaves them out',
      );
    }
    return tallies;
  }
}
