import { setTimeout as sleep } from 'node:timers/promises';
import type { Database, Transaction } from './database.js';

type Work = (tx: Transaction) => Promise<void>;

interface Waiting {
  work: Work;
  settle: (outcome?: Promise<void>) => void;
}

/** Commits together the work that arrives while it waits for its turn, with one wait for the disk. */
export class GroupCommit {
  private readonly waiting: Waiting[] = [];

  constructor(private readonly database: Database) {}

  /**
   * Resolves once `work` is committed. It is run again, alone, if its group fails. The first of a
   * group waits `gatherMs` for others.
   */
  add(work: Work, gatherMs = 0): Promise<void> {
    return new Promise((settle) => {
      if (this.waiting.push({ work, settle }) === 1) void this.commit(gatherMs);
    });
  }

  private async commit(gatherMs: number): Promise<void> {
    if (gatherMs > 0) await sleep(gatherMs);
    let group: Waiting[] | undefined;
    try {
      await this.database.transaction(async (tx) => {
        group = this.waiting.splice(0);
        for (const { work } of group) await work(tx);
      });
      group?.forEach(({ settle }) => settle());
    } catch (error) {
      const mayBeAnothersFault = group !== undefined && group.length > 1;
      for (const { work, settle } of group ?? this.waiting.splice(0))
        settle(mayBeAnothersFault ? this.database.transaction(work) : Promise.reject(error));
    }
  }
}
