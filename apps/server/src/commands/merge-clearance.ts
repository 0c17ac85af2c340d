import { Injectable } from '@nestjs/common';
import { findPredecessors } from '../applying/apply-order.js';
import { GateKeeper } from '../applying/gate-keeper.js';
import { WHAT_IF } from '../applying/what-if.js';
import { Database } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { isAfterMerge, isWhole, lacksOnlyTheMerge } from '../planning/merge-rules.js';
import { ProjectConfig } from '../planning/project-config.js';
import type { Surveyed } from '../planning/surveyor.js';
import type { Plan } from '../plans/plan.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Proposals } from '../proposals/proposals.js';

/** Notes, for the apply status, which plans of an open pull lack nothing but its merge. It allows no write. */
@Injectable()
export class MergeClearance {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly config: ProjectConfig,
    private readonly gate: GateKeeper,
    private readonly outbox: Outbox,
  ) {}

  async refresh(view: Surveyed): Promise<void> {
    if (view.pull.state !== 'open') return;
    const { proposal, members } = await this.database.read(async (tx) => ({
      proposal: await this.proposals.get(tx, view),
      members: await this.proposals.members(tx, view),
    }));
    const plans = members.flatMap(({ plan }) => plan ?? []);
    const waiting = new Set(
      plans.filter((plan) => isAfterMerge(view, this.config.settingsOf(view.repoId, plan))),
    );
    const cleared: string[] = [];
    for (const plan of plans) {
      if (!view.survey || waiting.size === 0 || plan.commentId === null) continue;
      const comesLater = findPredecessors(view.survey, members, { project: plan, plan }).some(
        (earlier) => earlier.plan !== null && waiting.has(earlier.plan),
      );
      if ((comesLater || waiting.has(plan)) && (await this.isClear(view, plan, comesLater)))
        cleared.push(plan.id);
    }
    if (cleared.join() === (proposal.cleared ?? []).join()) return;
    await this.database.transaction(async (tx) => {
      await tx.update(Proposal, proposal.id, { cleared });
      await this.outbox.refreshStatuses(tx, view);
    });
  }

  private async isClear(view: Surveyed, plan: Plan, comesLater: boolean): Promise<boolean> {
    if (!isWhole(plan)) return false;
    const evidence = await this.gate.gather(view, plan, plan);
    const { blockers } = await this.database.read((tx) => this.gate.check(tx, evidence, WHAT_IF));
    return lacksOnlyTheMerge(blockers, comesLater);
  }
}
