import { Injectable } from '@nestjs/common';
import type { Notice } from '#core/notice';
import { matchesSelector, refOf, type ProjectRef, type ProjectSelector } from '#core/project';
import { Approvals } from '../approvals/approvals.js';
import { SYSTEM, type Origin } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import type { PullAddress } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import { HookRecords } from '../hooks/hook-records.js';
import { LockReader } from '../locks/lock-reader.js';
import { Locks } from '../locks/locks.js';
import { Announcer } from '../notifications/announcer.js';
import { Outbox } from '../outbox/outbox.js';
import { isSettled, stands } from '../plans/plan-rules.js';
import { Plans } from '../plans/plans.js';
import type { AwaitedMerge } from '../proposals/awaited-merge.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { isGivenUp, Proposals, type Member } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import { isAfterMerge, isWhole } from './merge-rules.js';
import { Planner } from './planner.js';
import { ProjectConfig } from './project-config.js';

/** Its result is on the pull too. */
const isDone = ({ plan }: Member) => isSettled(plan) && plan?.commentId !== null;

/** The records of a pull from its merge until all of it is applied or given up. */
@Injectable()
export class MergedPulls {
  constructor(
    private readonly proposals: Proposals,
    private readonly plans: Plans,
    private readonly planner: Planner,
    private readonly approvals: Approvals,
    private readonly locks: Locks,
    private readonly lockReader: LockReader,
    private readonly hooks: HookRecords,
    private readonly config: ProjectConfig,
    private readonly announcer: Announcer,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
  ) {}

  /** Approvals stay. No plan from before the merge can be applied after it. */
  async begin(tx: Transaction, pull: PullAddress, awaited: AwaitedMerge, isAsPlanned: boolean) {
    const shown: string[] = [];
    for (const member of await this.proposals.members(tx, pull)) {
      const { project, plan } = member;
      if (isAsPlanned && isDone(member) && !this.isAfterMerge(pull, member)) continue;
      // The next plan takes its arguments from this one.
      const isRepeated = isAsPlanned && plan !== null && isWhole(plan);
      if (isRepeated && plan.fingerprint && plan.commentId !== null) shown.push(plan.fingerprint);
      if (plan) await this.plans.void(tx, plan, 'closed', SYSTEM);
      if (!isRepeated) await tx.update(PullProject, project.id, { planId: null, requested: false });
    }
    const { id } = await this.proposals.get(tx, pull);
    await tx.update(Proposal, id, { awaited: { ...awaited, shown } });
    await this.wakeOthers(tx, pull);
  }

  /** Ends the wait if nothing is left, and otherwise flags, once, what should have been applied before. */
  async review(tx: Transaction, pull: PullAddress): Promise<void> {
    const proposal = await this.proposals.get(tx, pull);
    const { awaited, problem } = proposal;
    if (!awaited || problem?.kind === 'hooks-pending') return;
    const members = await this.proposals.members(tx, pull);
    const left = members.filter((member) => !isDone(member) && !isGivenUp(member));
    if (left.length === 0 && !problem) return this.finish(tx, proposal, members);
    if (awaited.noticed) return;
    await this.proposals.amendAwaited(tx, pull, { noticed: true });
    const missed = left.filter((member) => problem !== null || !this.isAfterMerge(pull, member));
    if (missed.length === 0 && !problem) return;
    const projects = missed.map(({ project }) => refOf(project));
    const keepsLocks = await this.lockReader.areKeptBy(tx, pull);
    // A later change of `apply_when` must not apply what its merger never asked for.
    await this.proposals.leaveToCommand(tx, pull, missed);
    await this.outbox.notify(tx, pull, {
      kind: 'merged-unapplied',
      by: awaited.by,
      projects,
      keepsLocks,
    });
    await this.announcer.mergedUnapplied(tx, proposal, projects);
    await this.record(tx, proposal, mergerOf(awaited), 'pull.unapplied', 'flagged', missed);
  }

  /** Returns the projects that would otherwise still be applied unasked. */
  async callOff(
    tx: Transaction,
    pull: PullAddress,
    selector: ProjectSelector,
  ): Promise<ProjectRef[]> {
    const { awaited } = await this.proposals.get(tx, pull);
    if (!awaited) return [];
    const chosen = (await this.proposals.members(tx, pull)).filter(
      (member) =>
        matchesSelector(member.project, selector) &&
        this.isAfterMerge(pull, member) &&
        !awaited.byCommand.includes(member.project.projectKey) &&
        !isDone(member) &&
        !isGivenUp(member),
    );
    await this.proposals.leaveToCommand(tx, pull, chosen);
    return chosen.map(({ project }) => refOf(project));
  }

  /** `chosen` is null for the whole pull. Returns null if there was nothing to give up. */
  async giveUp(
    tx: Transaction,
    pull: PullAddress,
    origin: Origin,
    chosen: Member[] | null,
  ): Promise<Notice | null> {
    const proposal = await this.proposals.get(tx, pull);
    const members = (chosen ?? (await this.proposals.members(tx, pull))).filter(
      (one) => !isGivenUp(one),
    );
    if (chosen && !members.some(({ plan }) => plan)) return null;
    const ended = chosen ? members.filter(({ plan }) => plan) : members;
    const left = ended.filter((member) => !isDone(member));
    for (const { plan } of ended) if (plan) await this.plans.void(tx, plan, 'unlocked', origin);
    await this.record(tx, proposal, origin, 'pull.unapplied', 'given-up', left);
    if (chosen) {
      await this.locks.release(
        tx,
        pull,
        origin,
        ended.map(({ project }) => project.projectKey),
      );
      await this.planner.settleLocks(tx, pull);
      await this.outbox.sync(tx, pull);
      await this.wakeOthers(tx, pull);
    } else {
      await this.end(tx, proposal, origin, 'given-up');
    }
    return {
      kind: 'released',
      by: 'unlock',
      projects: ended.map(({ project }) => refOf(project)),
      appliedNotMerged: [],
      givenUp: left.map(({ project }) => refOf(project)),
    };
  }

  private async finish(tx: Transaction, proposal: Proposal, members: Member[]): Promise<void> {
    const isApplied = !members.some(isGivenUp);
    const released = await this.end(tx, proposal, SYSTEM, isApplied ? 'applied' : 'given-up');
    if (isApplied && proposal.awaited?.noticed)
      return this.outbox.notify(tx, proposal, { kind: 'merge-finished' });
    const projects = members.flatMap(({ project }) =>
      released.includes(project.projectKey) ? refOf(project) : [],
    );
    if (released.length > 0)
      await this.outbox.notify(tx, proposal, {
        kind: 'released',
        by: 'merge',
        projects,
        appliedNotMerged: [],
      });
  }

  private async end(tx: Transaction, proposal: Proposal, origin: Origin, outcome: string) {
    await tx.update(Proposal, proposal.id, { awaited: null, problem: null });
    for (const { plan } of await this.proposals.members(tx, proposal))
      if (plan && stands(plan)) await this.plans.void(tx, plan, 'closed', SYSTEM);
    await tx.update(PullProject, { proposalId: proposal.id }, { planId: null, requested: false });
    await this.hooks.retire(tx, proposal);
    await this.approvals.endAll(tx, proposal, 'close');
    if (proposal.awaited?.noticed) await this.record(tx, proposal, origin, 'pull.finish', outcome);
    await this.wakeOthers(tx, proposal);
    return this.locks.release(tx, proposal, origin);
  }

  /** Their place in the order of merges may have changed. */
  private async wakeOthers(tx: Transaction, pull: PullAddress): Promise<void> {
    for (const other of await this.proposals.listAwaited(tx, pull.repoId))
      if (other.number !== pull.number) await this.outbox.sync(tx, other);
  }

  private isAfterMerge(pull: PullAddress, { project }: Member): boolean {
    return isAfterMerge(
      pull,
      this.config.settingsOf(pull.repoId, { ...refOf(project), overrides: null }),
    );
  }

  private record(
    tx: Transaction,
    proposal: Proposal,
    origin: Origin,
    action: 'pull.unapplied' | 'pull.finish',
    outcome: string,
    members?: Member[],
  ) {
    return this.audit.record(tx, {
      ...origin,
      action,
      outcome,
      subject: { ...pullSubject(proposal), commit: proposal.mergedSha ?? proposal.headSha },
      details: { projects: members?.map(({ project }) => refOf(project)) },
    });
  }
}

/** The merge is their request. */
export function mergerOf({ by }: AwaitedMerge): Origin {
  return { actor: by ?? SYSTEM.actor, source: 'forge' };
}
