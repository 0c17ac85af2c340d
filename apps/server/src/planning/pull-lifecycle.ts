import { Injectable } from '@nestjs/common';
import { canonicalJson } from '#core/digest';
import { refOf } from '#core/project';
import { Approvals } from '../approvals/approvals.js';
import { SYSTEM, type AuditAction } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { proposalIdOf } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import { HookRecords } from '../hooks/hook-records.js';
import { LockReader } from '../locks/lock-reader.js';
import { Locks } from '../locks/locks.js';
import { Outbox } from '../outbox/outbox.js';
import { Plans } from '../plans/plans.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import { MergedPulls } from './merged-pulls.js';
import { isMergedAsKnown, type Transition } from './pull-transition.js';
import { Renames } from './renames.js';
import type { Surveyed } from './surveyor.js';

const AUDIT_ACTIONS: Record<Transition, AuditAction> = {
  opened: 'pull.open',
  reopened: 'pull.open',
  retargeted: 'pull.retarget',
  interrupted: 'pull.retarget',
  pushed: 'pull.push',
  closed: 'pull.close',
  merged: 'pull.merge',
};

/** What a push, retarget, close or merge does to a pull's plans, approvals and locks. */
@Injectable()
export class PullLifecycle {
  constructor(
    private readonly hooks: HookRecords,
    private readonly proposals: Proposals,
    private readonly plans: Plans,
    private readonly approvals: Approvals,
    private readonly locks: Locks,
    private readonly lockReader: LockReader,
    private readonly merged: MergedPulls,
    private readonly renames: Renames,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
  ) {}

  async pass(
    tx: Transaction,
    view: Surveyed,
    transition: Transition,
    lastCommentBeforeHead: number,
  ) {
    const { url, author, state, headSha, headBranch, headRepo, baseBranch } = view.pull;
    const known = await this.proposals.find(tx, view);
    await tx.save(Proposal, {
      id: proposalIdOf(view),
      repoId: view.repoId,
      number: view.number,
      url,
      author,
      state,
      headSha,
      headBranch,
      headRepo,
      baseBranch,
      interruptionId: view.interruptionId,
      lastCommentBeforeHead,
      problem: null,
      mergedSha: view.pull.merge?.commitSha ?? null,
    });
    await this.audit.record(tx, {
      actor: transition === 'opened' ? author : SYSTEM.actor,
      source: 'forge',
      action: AUDIT_ACTIONS[transition],
      outcome: transition,
      subject: { ...pullSubject(view), commit: headSha },
      details: {
        author,
        baseBranch,
        mergedBy: view.pull.merge?.by,
        mergedAs: view.pull.merge?.commitSha,
      },
    });

    if (view.merge) {
      const isInterrupted =
        known?.baseBranch !== baseBranch || known.interruptionId !== view.interruptionId;
      if (isInterrupted) await this.approvals.endAll(tx, view, 'retarget');
      await this.hooks.retire(tx, view);
      await this.merged.begin(tx, view, view.merge.awaited, isMergedAsKnown(known, view));
      if (!(await this.lockReader.areKeptBy(tx, view)))
        await this.releaseAll(tx, view, await this.proposals.members(tx, view));
      return;
    }
    const members = await this.proposals.members(tx, view);
    for (const { plan } of members) {
      if (plan) await this.plans.void(tx, plan, state === 'open' ? 'replaced' : 'closed', SYSTEM);
    }
    await tx.update(
      PullProject,
      { proposalId: proposalIdOf(view) },
      { planId: null, requested: false },
    );
    await this.hooks.retire(tx, view);
    if (transition !== 'pushed') {
      await this.approvals.endAll(tx, view, state === 'open' ? 'retarget' : 'close');
    }
    if (state === 'closed') await this.renames.endAcceptance(tx, view);
    if (state !== 'open') await this.releaseAll(tx, view, members);
  }

  /** Says it once for each head. */
  async noteProblem(tx: Transaction, view: Surveyed): Promise<void> {
    const proposal = await this.proposals.get(tx, view);
    const { problem } = view;
    if (canonicalJson(proposal.problem) === canonicalJson(problem)) return;
    await tx.update(Proposal, proposal.id, { problem });
    if (!problem || (problem.kind === 'hooks-pending' && !problem.needsWriter)) return;
    await this.outbox.notify(tx, view, { kind: 'problem', problem });
    const subject = { ...pullSubject(view), commit: proposal.headSha };
    await this.audit.record(tx, {
      ...SYSTEM,
      action: 'pull.problem',
      outcome: problem.kind,
      subject,
    });
  }

  private async releaseAll(tx: Transaction, view: Surveyed, members: Member[]): Promise<void> {
    const released = await this.locks.release(tx, view, SYSTEM);
    const merged = view.pull.state === 'merged';
    const projects = members.map(({ project }) => project);
    const appliedNotMerged = merged ? [] : projects.filter(({ applied }) => applied !== 'no');
    if (released.length === 0 && appliedNotMerged.length === 0) return;
    await this.outbox.notify(tx, view, {
      kind: 'released',
      by: merged ? 'merge' : 'close',
      projects: projects.filter(({ projectKey }) => released.includes(projectKey)).map(refOf),
      appliedNotMerged: appliedNotMerged.map(refOf),
    });
  }
}
