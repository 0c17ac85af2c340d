import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { digestOf } from '#core/digest';
import type { CommitStatus } from '#forge/forge';
import type { QueueCommit } from '#forge/merge-queues';
import { SYSTEM } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { consoleLinks } from '../common/console-links.js';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import type { Repository } from '../repositories/repositories.js';
import { QueueCheck } from './queue-check.entity.js';
import { failureText, statusDescription } from './queue-text.js';
import { summaryContexts, type QueuedPull } from './queued-pulls.js';
import type { Verdict } from './verdict.js';

const KEEP_MS = 7 * 24 * 60 * 60_000;
const PARTLY_SENT = '';

/** A queue's commit. Its address is that of the last pull in it. */
export interface Build extends PullAddress {
  id: string;
  repository: Repository;
  commit: QueueCommit;
  /** The pulls that it adds to the commits ahead. */
  numbers: number[];
  createdAt: number;
}

/** Says each verdict once: in the audit log, on the commit and, for a failure, on the pull. */
@Injectable()
export class QueueReporter {
  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** A train waits only for the statuses that it has, so a new commit gets one before any slow work. */
  async open(repository: Repository, commit: QueueCommit, numbers: number[]): Promise<Build> {
    const pull = { repoId: repository.id, number: numbers.at(-1) ?? 0 };
    const id = digestOf([pull, commit]);
    const { createdAt, sent, audited } = await this.database.transaction(
      async (tx) => (await tx.findOneBy(QueueCheck, { id })) ?? this.insert(tx, id, pull),
    );
    const build = { ...pull, id, repository, commit, numbers, createdAt };
    if (!sent && audited === null && !this.runtime.settings.conversation.silence.emptyStatuses)
      await this.send(build, [], { state: 'pending', waitsFor: 'check' });
    return build;
  }

  async report(build: Build, pulls: QueuedPull[], verdict: Verdict): Promise<void> {
    if (verdict.state !== 'pending')
      await this.database.transaction((tx) => this.record(tx, build, pulls, verdict));
    await this.send(build, pulls, verdict);
  }

  private async insert(tx: Transaction, id: string, pull: PullAddress): Promise<QueueCheck> {
    const createdAt = this.runtime.now();
    await tx.delete(QueueCheck, { createdAt: LessThan(createdAt - KEEP_MS) });
    const check = { ...pull, id, createdAt, audited: null, told: null, sent: null };
    await tx.insert(QueueCheck, check);
    return check;
  }

  private async record(tx: Transaction, build: Build, pulls: QueuedPull[], verdict: Verdict) {
    const { id, repoId, number, commit } = build;
    const heads = pulls.map(({ view }) => ({ pull: view.number, head: view.pull.headSha }));
    const plans = pulls.flatMap(({ members }) => members.flatMap(({ plan }) => plan?.id ?? []));
    const problems = verdict.state === 'failure' ? verdict.problems : [];
    const digest = digestOf({ heads, plans, problems });
    const { audited, told } = await tx.findOneByOrFail(QueueCheck, { id });
    if (audited === digest) return;
    await tx.update(QueueCheck, id, { audited: digest });
    await this.audit.record(tx, {
      ...SYSTEM,
      action: 'queue.check',
      outcome: problems.length === 0 ? 'ok' : 'refused',
      subject: { ...pullSubject(build), commit: commit.sha },
      details: { heads, plans, problems },
    });
    if (problems.length === 0 || told !== null) return;
    // A queue may build a pull several times before it drops it.
    if (await tx.existsBy(QueueCheck, { repoId, number, told: digest })) return;
    await tx.update(QueueCheck, id, { told: digest });
    for (const pull of pulls) {
      const markdown = failureText(pull.number, commit.sha, problems, this.runtime.settings);
      await this.outbox.notify(tx, pull.view, { kind: 'text', markdown });
    }
  }

  private async send(build: Build, pulls: QueuedPull[], verdict: Verdict): Promise<void> {
    const { id, repository, commit } = build;
    const { sent } = await this.database.read((tx) => tx.findOneByOrFail(QueueCheck, { id }));
    // Under --silence-vcs-status-no-projects, a pull without statuses gets none here either.
    const isSilent = pulls.length > 0 && pulls.every(({ statuses }) => statuses.length === 0);
    if (isSilent && sent === null && verdict.state !== 'failure') return;
    const statuses = this.statusesOf(build, pulls, verdict);
    const digest = digestOf(statuses);
    if (sent === digest) return;
    await this.database.transaction((tx) => tx.update(QueueCheck, id, { sent: PARTLY_SENT }));
    for (const status of statuses)
      await repository.forge.queues?.setStatus(repository.name, commit, status);
    await this.database.transaction((tx) => tx.update(QueueCheck, id, { sent: digest }));
  }

  /** The apply status is the one that holds the commit, so it alone waits, and it passes last. */
  private statusesOf(build: Build, pulls: QueuedPull[], verdict: Verdict): CommitStatus[] {
    const { settings } = this.runtime;
    const onPulls = new Set(
      pulls.flatMap(({ statuses }) => statuses.map(({ context }) => context)),
    );
    const all = summaryContexts(settings.statusName).filter(
      (context) => onPulls.has(context) || !context.endsWith('/policy_check'),
    );
    const contexts = { success: all, failure: all.toReversed(), pending: all.slice(-1) };
    return contexts[verdict.state].map((context) => ({
      context,
      state: verdict.state,
      description: statusDescription(verdict),
      targetUrl: consoleLinks(settings)('pulls', proposalIdOf(build)),
    }));
  }
}
