import { Injectable } from '@nestjs/common';
import type { CommitStatus } from '#forge/forge';
import type { Rank } from '../budget/budget-rules.js';
import { ForgeBudget } from '../budget/forge-budget.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import type { Repository } from '../repositories/repositories.js';
import { SentStatus } from './sent-status.entity.js';
import { rankOf, type RankFacts } from './status-rank.js';

export interface StatusChange {
  status: CommitStatus;
  row: Pick<SentStatus, keyof SentStatus>;
  /** The record of this context on this commit so far. */
  before: SentStatus | undefined;
}

/** Sends statuses in their order, and passes over those for which the budget has no room. */
@Injectable()
export class StatusSender {
  constructor(
    private readonly database: Database,
    private readonly budget: ForgeBudget,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Returns how long it is until one that was passed over has room, or null if all were sent. */
  async send(repository: Repository, changes: StatusChange[], isBusy: boolean) {
    const { statusName } = this.runtime.settings;
    const waits = new Map<Rank, number>();
    for (const change of changes) {
      const rank = rankOf(change.status, { statusName, isBusy, shown: shownBy(change.before) });
      const waitMs = waits.get(rank) ?? (await this.sendOne(repository, change, rank));
      if (waitMs !== null) waits.set(rank, waitMs);
    }
    return waits.size > 0 ? Math.min(...waits.values()) : null;
  }

  /** For a commit that is no longer a head. What has no room is dropped. */
  async sendLast({ forge, name }: Repository, sha: string, statuses: CommitStatus[]) {
    const { statusName } = this.runtime.settings;
    const full = new Set<Rank>();
    for (const status of statuses) {
      const rank = rankOf(status, { statusName, isBusy: false, shown: 'unknown' });
      if (full.has(rank)) continue;
      const waitMs = await this.budget.ifRoom(rank, () => forge.setStatus(name, sha, status));
      if (waitMs !== null) full.add(rank);
    }
  }

  private async sendOne({ forge, name }: Repository, change: StatusChange, rank: Rank) {
    const { status, row } = change;
    const id = { proposalId: row.proposalId, context: row.context };
    const before = await this.database.transaction(async (tx) => {
      const stored = await tx.findOneBy(SentStatus, id);
      await tx.save(SentStatus, { ...row, digest: null });
      return stored;
    });
    const waitMs = await this.budget.ifRoom(rank, () => forge.setStatus(name, row.sha, status));
    const after = waitMs === null ? row : before;
    await this.database.transaction<unknown>((tx) =>
      after ? tx.save(SentStatus, after) : tx.delete(SentStatus, id),
    );
    return waitMs;
  }
}

function shownBy(row: SentStatus | undefined): RankFacts['shown'] {
  if (!row) return 'nothing';
  return (row.digest && row.state) || 'unknown';
}
