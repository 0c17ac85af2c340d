import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import type { Input, Output } from '#api/endpoints';
import { findPolicyBlockers } from '#core/gate/policies';
import type { ProjectRef } from '#core/project';
import { Approvals, covers } from '../approvals/approvals.js';
import { approvalPolicyOf } from '../approvals/given-approvals.js';
import type { Principal } from '../auth/principal.js';
import { isDriftFix, type PullAddress } from '../common/pull-address.js';
import { Database, type Transaction } from '../database/database.js';
import { LockReader } from '../locks/lock-reader.js';
import { isAfterMerge } from '../planning/merge-rules.js';
import { ProjectConfig } from '../planning/project-config.js';
import { isOpenToApproval, isSettled } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { Plans } from '../plans/plans.js';
import { PolicyApprovals } from '../policies/policy-approvals.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { isGivenUp, Proposals } from '../proposals/proposals.js';
import { Visibility } from '../repositories/visibility.js';
import { Run } from '../runs/run.entity.js';
import { UNFINISHED } from '../runs/runs.js';
import { sideKindOf } from '../runs/side-run.js';
import { actingUser } from './acting-user.js';
import { whatItWants } from './inbox-rules.js';

export interface InboxEntry {
  kind: Output<'listInbox'>['items'][number]['kind'];
  pull: PullAddress;
  project: ProjectRef;
  plan: Plan | null;
  runId: string | null;
}

const FAILED = ['failed', 'timed-out', 'stopped', 'not-started'];

/** From our own records alone, so that opening the console costs the forge next to nothing. */
@Injectable()
export class InboxReader {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly proposals: Proposals,
    private readonly plans: Plans,
    private readonly approvals: Approvals,
    private readonly policyApprovals: PolicyApprovals,
    private readonly locks: LockReader,
    private readonly config: ProjectConfig,
  ) {}

  async read(caller: Principal, section: Input<'listInbox'>['section']): Promise<InboxEntry[]> {
    const repoIds = (await this.visibility.readableRepos(caller)).toSorted();
    if (section === 'running') return this.database.read((tx) => this.running(tx, repoIds));
    const entries: InboxEntry[] = [];
    for (const repoId of repoIds) {
      if (section === 'attention') {
        entries.push(...(await this.database.read((tx) => this.needingAttention(tx, repoId))));
        continue;
      }
      const acting = await actingUser(caller, repoId);
      if ('user' in acting)
        entries.push(
          ...(await this.database.read((tx) => this.waitingFor(tx, repoId, acting.user))),
        );
    }
    return entries;
  }

  private async waitingFor(tx: Transaction, repoId: string, user: string): Promise<InboxEntry[]> {
    const entries: InboxEntry[] = [];
    const pulls = await this.proposals.listOpen(tx, repoId);
    for (const pull of pulls.toSorted((a, b) => a.number - b.number)) {
      for (const { plan } of await this.proposals.members(tx, pull)) {
        if (!isOpenToApproval(plan) || plan.voidedBy !== null) continue;
        const approvals = await this.approvals.listFor(tx, plan);
        const settings = this.config.settingsOf(repoId, plan);
        const standings = settings.policies
          ? await this.policyApprovals.standingsOnRecord(tx, plan, settings.policies)
          : [];
        const kind = whatItWants({
          user,
          author: pull.author,
          approvals: approvals.filter((approval) => covers(approval, plan)),
          policy: approvalPolicyOf(settings.approvals, plan),
          plan,
          severities: settings.hazards,
          policiesObject: findPolicyBlockers(standings).length > 0,
        });
        // Its next step is the merge, which is not done here.
        if (kind === 'to-apply' && !pull.awaited && isAfterMerge(pull, settings)) continue;
        if (kind) entries.push({ kind, pull, project: plan, plan, runId: null });
      }
    }
    return entries;
  }

  private async running(tx: Transaction, repoIds: string[]): Promise<InboxEntry[]> {
    const where = { repoId: In(repoIds), status: UNFINISHED };
    const entries: InboxEntry[] = [];
    for (const run of await tx.find(Run, {
      where,
      order: { phase: 'ASC', createdAt: 'ASC', id: 'ASC' },
    })) {
      if (sideKindOf(run)) continue;
      const plan = await this.plans.get(tx, run.planId);
      entries.push({
        kind: run.phase === 'plan' ? 'planning' : 'applying',
        pull: run,
        project: plan,
        plan,
        runId: run.id,
      });
    }
    return entries;
  }

  /** Each project's latest apply, where that has left something to do. */
  private async needingAttention(tx: Transaction, repoId: string): Promise<InboxEntry[]> {
    const entries: InboxEntry[] = [];
    for (const record of await tx.find(ProjectRecord, {
      where: { repoId },
      order: { key: 'ASC' },
    })) {
      const pull = await this.proposals.get(tx, { repoId, number: record.lastPullNumber });
      // What a drift fix applies is merged already.
      const isOver = isDriftFix(pull)
        ? pull.state !== 'open'
        : pull.state === 'merged' && !pull.awaited;
      if (isOver && !record.unresolved) continue;
      const plan = await tx.findOne(Plan, {
        where: { proposalId: pull.id, projectKey: record.key, status: 'spent' },
        order: { createdAt: 'DESC', id: 'ASC' },
      });
      const member = (await this.proposals.members(tx, pull)).find(
        ({ project }) => project.projectKey === record.key,
      );
      const holdsLock = (await this.locks.find(tx, record.key))?.proposalId === pull.id;
      const kind =
        record.unresolved ??
        (pull.state !== 'merged' &&
        !isDriftFix(pull) &&
        member?.project.applied !== 'no' &&
        !holdsLock
          ? 'applied-not-merged'
          : null) ??
        (plan?.voidedBy === null && FAILED.includes(plan.apply?.outcome ?? '')
          ? 'apply-failed'
          : null);
      if (!kind) continue;
      const run =
        plan &&
        (await tx.findOneBy(Run, {
          planId: plan.id,
          phase: 'apply',
          status: In(['finished', 'lost']),
        }));
      entries.push({ kind, pull, project: record, plan, runId: run?.id ?? null });
    }
    return [...entries, ...(await this.mergedNotApplied(tx, repoId, entries))];
  }

  /** Leaves out what is `listed` already, and what is on its way. */
  private async mergedNotApplied(tx: Transaction, repoId: string, listed: InboxEntry[]) {
    const entries: InboxEntry[] = [];
    for (const pull of await this.proposals.listAwaited(tx, repoId)) {
      for (const member of await this.proposals.members(tx, pull)) {
        const { project, plan } = member;
        if (isSettled(plan) || isGivenUp(member)) continue;
        if (plan && listed.some((entry) => entry.plan?.id === plan.id)) continue;
        if (plan && (await tx.existsBy(Run, { planId: plan.id, status: UNFINISHED }))) continue;
        entries.push({ kind: 'merged-not-applied', pull, project, plan, runId: null });
      }
    }
    return entries;
  }
}
