import { Injectable, type OnModuleInit } from '@nestjs/common';
import { MoreThan, Not } from 'typeorm';
import { resolvePolicies, resolveProject } from '#config/resolve';
import { digestOf } from '#core/digest';
import { Approvals } from '../approvals/approvals.js';
import { consoleLinks } from '../common/console-links.js';
import { isDriftFix, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { HookRecords } from '../hooks/hook-records.js';
import { hookStatuses } from '../hooks/hook-statuses.js';
import { LockReader } from '../locks/lock-reader.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import type { Messages } from '../outbox/messages.js';
import { Outbox } from '../outbox/outbox.js';
import { isAfterMerge } from '../planning/merge-rules.js';
import { PolicyApprovals } from '../policies/policy-approvals.js';
import { isSame, ProjectRecords } from '../projects/project-records.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Proposals } from '../proposals/proposals.js';
import { Repositories } from '../repositories/repositories.js';
import { Runs } from '../runs/runs.js';
import { desiredStatuses, heldBackBy, type StatusFacts } from './desired-statuses.js';
import { SentStatus } from './sent-status.entity.js';
import { StatusSender, type StatusChange } from './status-sender.js';

const SHORTEST_DEFERRAL_MS = 10_000;

/** And not a drift fix. */
const OPEN_PULL = { state: 'open', number: MoreThan(0) } as const;

/** Works out a pull's statuses from our records, and sends those that changed. */
@Injectable()
export class StatusReporter implements OnModuleInit {
  constructor(
    private readonly hooks: HookRecords,
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly outbox: Outbox,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly locks: LockReader,
    private readonly approvals: Approvals,
    private readonly policyApprovals: PolicyApprovals,
    private readonly runs: Runs,
    private readonly sender: StatusSender,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('statuses.refresh', (pull) => this.refresh(pull));
    this.dispatcher.handle('statuses.refresh-later', (pull) =>
      this.database.transaction((tx) => this.outbox.refreshStatuses(tx, pull)),
    );
    this.dispatcher.handle('statuses.leave', (left) => this.sendLeft(left));
  }

  /** Before a push, a close or a reopening: results not yet sent could not be worked out afterwards. */
  async leaveHead(tx: Transaction, { repoId, number }: PullAddress): Promise<void> {
    const proposal = await this.proposals.get(tx, { repoId, number });
    // While it was closed, another pull may have had its head and overwritten what is on record.
    if (proposal.state === 'closed')
      await tx.update(SentStatus, { proposalId: proposal.id }, { digest: null });
    const twins = await this.twinsOf(tx, proposal);
    for (const twin of twins) {
      await tx.update(SentStatus, { proposalId: twin.id }, { digest: null });
      await this.outbox.refreshStatuses(tx, twin);
    }
    if (twins.length > 0) return;
    const results = (await this.findChanged(tx, { repoId, number })).filter(
      ({ status }) => status.state !== 'pending',
    );
    const sha = results[0]?.row.sha;
    if (sha === undefined) return;
    for (const { row } of results) await tx.save(SentStatus, { ...row, digest: null });
    await this.outbox.leaveStatuses(tx, {
      repoId,
      number,
      sha,
      statuses: results.map(({ status }) => status),
    });
  }

  async isAllApplied(tx: Transaction, pull: PullAddress): Promise<boolean> {
    const summary = `${this.runtime.settings.statusName}/apply`;
    const statuses = await this.desiredBy(tx, await this.proposals.get(tx, pull), new Set());
    return statuses.some(({ context, state }) => context === summary && state === 'success');
  }

  private async sendLeft(left: Messages['statuses.leave']): Promise<void> {
    const repository = this.repositories.find(left.repoId);
    const isHead = await this.database.transaction((tx) =>
      tx.existsBy(Proposal, { ...OPEN_PULL, repoId: left.repoId, headSha: left.sha }),
    );
    // If the commit is a head again, it has statuses of its own that these must not overwrite.
    if (!repository || isHead) return;
    await this.sender.sendLast(repository, left.sha, left.statuses);
  }

  private async refresh(pull: PullAddress): Promise<void> {
    const repository = this.repositories.find(pull.repoId);
    if (!repository) return;
    const { changes, isBusy } = await this.database.transaction(async (tx) => ({
      changes: await this.findChanged(tx, pull),
      isBusy: (await this.runs.listUnfinished(tx, pull)).length > 0,
    }));
    const waitMs = await this.sender.send(repository, changes, isBusy);
    if (waitMs === null) return;
    // Room comes back write by write, and each look works out every status anew.
    const delayMs = Math.max(waitMs, SHORTEST_DEFERRAL_MS);
    await this.database.transaction((tx) => this.outbox.refreshStatusesLater(tx, pull, delayMs));
  }

  private async findChanged(tx: Transaction, pull: PullAddress): Promise<StatusChange[]> {
    const proposal = await this.proposals.get(tx, pull);
    // A drift fix's head is the default branch's commit, whose statuses are not ours to set.
    if (proposal.state !== 'open' || isDriftFix(proposal)) return [];
    const { id: proposalId, headSha: sha } = proposal;
    const rows = await tx.findBy(SentStatus, { proposalId, sha });
    const sent = new Map(rows.map((row) => [row.context, row]));
    let statuses = await this.desiredBy(tx, proposal, new Set(sent.keys()));
    for (const twin of await this.twinsOf(tx, proposal)) {
      statuses = heldBackBy(statuses, twin.number, await this.desiredBy(tx, twin, new Set()));
    }
    return statuses
      .map((status) => ({
        status,
        row: {
          proposalId,
          sha,
          context: status.context,
          digest: digestOf(status),
          state: status.state,
        },
        before: sent.get(status.context),
      }))
      .filter(({ row, before }) => before?.digest !== row.digest);
  }

  /** Statuses belong to a commit, so open pulls with the same head share them. */
  private async twinsOf(tx: Transaction, { id, repoId, headSha }: Proposal): Promise<Proposal[]> {
    return tx.findBy(Proposal, { ...OPEN_PULL, repoId, headSha, id: Not(id) });
  }

  async desiredBy(tx: Transaction, proposal: Proposal, sentContexts: Set<string>) {
    const unresolved = await this.projects.listUnresolved(tx, proposal.repoId);
    const { statusName, executableName, repoConfig } = this.runtime.settings;
    let checksPolicies = resolvePolicies(repoConfig, proposal.repoId) !== null;
    const projects: StatusFacts['projects'] = [];
    for (const { project, plan } of await this.proposals.members(tx, proposal)) {
      const settings = resolveProject(repoConfig, proposal.repoId, plan ?? project);
      const { hazards, policies } = settings;
      const isCleared = plan?.voidedBy === null && proposal.cleared?.includes(plan.id);
      checksPolicies ||= policies !== null;
      projects.push({
        project,
        plan,
        ...((isCleared || isAfterMerge(proposal, settings)) && {
          afterMerge: isCleared ? 'cleared' : 'blocked',
        }),
        holds: plan ? await this.approvals.findHolds(tx, plan, hazards) : [],
        unresolved: unresolved.some((record) => isSame(record, project)),
        policies:
          plan &&
          (policies ? await this.policyApprovals.standingsOnRecord(tx, plan, policies) : []),
      });
    }
    const isEmpty = projects.length + sentContexts.size === 0 && proposal.problem === null;
    if (isEmpty && this.runtime.settings.conversation.silence.emptyStatuses) return [];
    const hookRuns = await this.hooks.list(tx, proposal, { headSha: proposal.headSha });
    return desiredStatuses({
      hooks: hookStatuses(hookRuns, statusName, consoleLinks(this.runtime.settings)),
      statusName,
      executableName,
      proposalId: proposal.id,
      linkTo: consoleLinks(this.runtime.settings),
      problem: proposal.problem,
      wait: await this.locks.waitOf(tx, proposal),
      projects,
      checksPolicies,
      sentContexts,
    });
  }
}
