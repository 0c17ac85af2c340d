import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import { findPredecessors } from '../applying/apply-order.js';
import { GateKeeper } from '../applying/gate-keeper.js';
import { WHAT_IF } from '../applying/what-if.js';
import { proposalIdOf } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { isAfterMerge, triggerOf } from '../planning/merge-rules.js';
import { mergerOf } from '../planning/merged-pulls.js';
import { ProjectConfig } from '../planning/project-config.js';
import type { Surveyed } from '../planning/surveyor.js';
import type { Plan } from '../plans/plan.entity.js';
import type { AwaitedMerge } from '../proposals/awaited-merge.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import { Run } from '../runs/run.entity.js';
import { isUnready } from './apply-command.js';
import { CommandTeams } from './command-teams.js';
import { Commands, type Order } from './commands.js';

const APPLY: Command = { name: 'apply', selector: {} };

/**
 * Asks for the applies of a merged pull in the name of whoever merged it. That is a command like any
 * other: it meets the team allow-list, the hooks, and the gate twice.
 */
@Injectable()
export class MergeApplier {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly config: ProjectConfig,
    private readonly gate: GateKeeper,
    private readonly commands: Commands,
    private readonly teams: CommandTeams,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async applyWhatIsDue(view: Surveyed): Promise<void> {
    if (!view.merge || !this.runtime.settings.allowedCommands.includes('apply')) return;
    const { awaited, mergedSha } = await this.database.read((tx) => this.proposals.get(tx, view));
    const due = awaited ? await this.findDue(view, awaited) : [];
    if (!awaited || due.length === 0) return;

    const planIds = due.map(({ id }) => id);
    const origin = mergerOf(awaited);
    const commentId = WHAT_IF.commentId;
    const order: Order = {
      command: APPLY,
      origin,
      details: { merge: mergedSha, plans: planIds },
      admit: async () =>
        (await this.teams.findRefusal(view, origin.actor, APPLY)) ?? {
          commentId,
          batchId: randomUUID(),
          planIds,
        },
      answer: async (tx, notice) => {
        await this.proposals.amendAwaited(tx, view, { tried: [...awaited.tried, ...planIds] });
        await this.proposals.spendShown(tx, view, due);
        if (notice) await this.outbox.notify(tx, view, notice);
      },
    };
    await this.commands.run(view, order, true);
  }

  private async findDue(view: Surveyed, awaited: AwaitedMerge): Promise<Plan[]> {
    const { survey } = view;
    const { members, runs } = await this.database.read(async (tx) => ({
      members: await this.proposals.members(tx, view),
      runs: await tx.findBy(Run, { proposalId: proposalIdOf(view), phase: 'apply' }),
    }));
    const holdsUpAll = (member: Member) =>
      isUnready(member) && (!survey || findPredecessors(survey, members, member).length === 0);
    // Nobody who merges a pull expects half of it.
    if (members.some(holdsUpAll)) return [];

    const due: Plan[] = [];
    for (const { plan } of members) {
      if (plan?.status !== 'ready' || plan.voidedBy !== null || plan.preview) continue;
      if (awaited.tried.includes(plan.id) || runs.some(({ planId }) => planId === plan.id))
        continue;
      if (!isAfterMerge(view, this.config.settingsOf(view.repoId, plan))) continue;
      const evidence = await this.gate.gather(view, plan, plan);
      const { blockers, approvals } = await this.database.read((tx) =>
        this.gate.check(tx, evidence, { ...WHAT_IF, ahead: due.map(({ id }) => id) }),
      );
      const isApproved = approvals.approvers.length > 0;
      if (
        blockers.length === 0 &&
        triggerOf({ plan, afterMerge: true, awaited, isApproved }) === 'gate'
      )
        due.push(plan);
    }
    return due;
  }
}
