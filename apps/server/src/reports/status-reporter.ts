import { Injectable, type OnModuleInit } from '@nestjs/common';
import { digestOf } from '#core/digest';
import type { PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Locks } from '../locks/locks.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import type { Messages } from '../outbox/messages.js';
import { Outbox } from '../outbox/outbox.js';
import { isSame, ProjectRecords } from '../projects/project-records.js';
import { Proposals } from '../proposals/proposals.js';
import { Repositories } from '../repositories/repositories.js';
import { desiredStatuses } from './desired-statuses.js';
import { SentStatus } from './sent-status.entity.js';

/** Works out a pull's statuses from our records, and sends those that changed. */
@Injectable()
export class StatusReporter implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly outbox: Outbox,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly locks: Locks,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('statuses.refresh', (pull) => this.refresh(pull));
    this.dispatcher.handle('statuses.leave', (left) => this.sendLeft(left));
  }

  /** Before a push or a close: results not yet sent could not be worked out afterwards. */
  async leaveHead(tx: Transaction, { repoId, number }: PullAddress): Promise<void> {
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

  private async sendLeft(left: Messages['statuses.leave']): Promise<void> {
    const repository = this.repositories.find(left.repoId);
    const { state, headSha } = await this.database.transaction((tx) =>
      this.proposals.get(tx, left),
    );
    // If the commit is the head again, it has statuses of its own that these must not overwrite.
    if (!repository || (state === 'open' && headSha === left.sha)) return;
    for (const status of left.statuses)
      await repository.forge.setStatus(repository.name, left.sha, status);
  }

  private async refresh(pull: PullAddress): Promise<void> {
    const repository = this.repositories.find(pull.repoId);
    if (!repository) return;
    for (const { status, row } of await this.database.transaction((tx) =>
      this.findChanged(tx, pull),
    )) {
      await this.database.transaction((tx) => tx.save(SentStatus, { ...row, digest: null }));
      await repository.forge.setStatus(repository.name, row.sha, status);
      await this.database.transaction((tx) => tx.save(SentStatus, row));
    }
  }

  private async findChanged(tx: Transaction, pull: PullAddress) {
    const { id: proposalId, headSha: sha, state, problem } = await this.proposals.get(tx, pull);
    if (state !== 'open') return [];
    const sent = new Map(
      (await tx.findBy(SentStatus, { proposalId, sha })).map((row) => [row.context, row.digest]),
    );
    const unresolved = await this.projects.listUnresolved(tx, pull.repoId);
    const { statusName, executableName } = this.runtime.settings;
    const statuses = desiredStatuses({
      statusName,
      executableName,
      problem,
      wait: await this.locks.waitOf(tx, pull),
      projects: (await this.proposals.members(tx, pull)).map((member) => ({
        ...member,
        unresolved: unresolved.some((record) => isSame(record, member.project)),
      })),
      sentContexts: new Set(sent.keys()),
    });
    return statuses
      .map((status) => ({
        status,
        row: { proposalId, sha, context: status.context, digest: digestOf(status) },
      }))
      .filter(({ row }) => sent.get(row.context) !== row.digest);
  }
}
