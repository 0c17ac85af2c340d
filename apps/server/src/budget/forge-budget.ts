import { AsyncLocalStorage } from 'node:async_hooks';
import { Injectable } from '@nestjs/common';
import { UnavailableError } from '#core/errors';
import type { Budget, Expense } from '#forge/budget';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { waitForQuota, waitForWrite, withWrite, type Rank } from './budget-rules.js';
import { ForgeAccount } from './forge-account.entity.js';

/** No forge counts over more than an hour, and a pause outlasts a restart. */
const LONGEST_PAUSE_MS = 61 * 60_000;

/** The request was not sent, and trying before `retryAfterMs` is of no use. */
export class HeldBackError extends UnavailableError {
  constructor(
    why: string,
    override readonly retryAfterMs: number,
  ) {
    super(`${why} Requests go on in ${Math.ceil(retryAfterMs / 1000)} s.`, retryAfterMs);
  }
}

class BudgetUsedError extends HeldBackError {}

/** Keeps all servers together within the limits of each forge account. */
@Injectable()
export class ForgeBudget implements Budget {
  private readonly ranks = new AsyncLocalStorage<Rank>();
  private readonly pauses = new Map<string, number>();

  constructor(
    private readonly database: Database,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Returns null once `write` is done, or else how long it will be until its rank has room. */
  async ifRoom(rank: Rank, write: () => Promise<unknown>): Promise<number | null> {
    try {
      await this.ranks.run(rank, write);
      return null;
    } catch (error) {
      if (error instanceof BudgetUsedError && rank !== 'result') return error.retryAfterMs;
      throw error;
    }
  }

  async admit({ account, limits, quota }: Expense): Promise<void> {
    const pauseMs = (await this.pausedUntil(account)) - this.runtime.now();
    if (pauseMs > 0) throw new HeldBackError(`${account} has asked Planlock to wait.`, pauseMs);
    const rank = this.ranks.getStore() ?? 'result';
    let waitMs = Math.min(waitForQuota(quota, rank, this.runtime.now()), LONGEST_PAUSE_MS);
    if (waitMs === 0 && limits.length > 0) {
      waitMs = await this.database.transaction(async (tx) => {
        const now = this.runtime.now();
        const known = await recordOf(tx, account);
        const wait = waitForWrite(known.writes.times, limits, rank, now);
        known.writes.times = withWrite(known.writes.times, limits, now);
        if (wait === 0) await tx.save(ForgeAccount, known);
        return wait;
      });
    }
    if (waitMs > 0) throw new BudgetUsedError(`The budget for ${account} is used up.`, waitMs);
  }

  async pause(account: string, ms: number): Promise<void> {
    const asked = this.runtime.now() + Math.min(Math.ceil(ms), LONGEST_PAUSE_MS);
    this.notePause(account, asked);
    await this.database.transaction(async (tx) => {
      const known = await recordOf(tx, account);
      known.pausedUntil = Math.max(known.pausedUntil, asked);
      await tx.save(ForgeAccount, known);
    });
  }

  /** A server on its own need not ask the database twice. */
  private async pausedUntil(account: string): Promise<number> {
    const known = this.pauses.get(account);
    if (known !== undefined && !this.database.isShared) return known;
    const stored = await this.database.read((tx) =>
      tx.findOne(ForgeAccount, { select: { id: true, pausedUntil: true }, where: { id: account } }),
    );
    return this.notePause(account, stored?.pausedUntil ?? 0);
  }

  private notePause(account: string, until: number): number {
    const latest = Math.max(until, this.pauses.get(account) ?? 0);
    this.pauses.set(account, latest);
    return latest;
  }
}

async function recordOf(tx: Transaction, id: string): Promise<ForgeAccount> {
  const known = await tx.findOneBy(ForgeAccount, { id });
  return known ?? { id, pausedUntil: 0, writes: { version: 1, times: [] } };
}
