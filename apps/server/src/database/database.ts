import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { DataSource, EntityManager } from 'typeorm';
import { asOutage, takeTurn } from './postgres.js';

export type Transaction = EntityManager;

/** Throws if the work that it guards is no longer this process's to do. */
type Fence = (tx: Transaction) => Promise<void>;

/**
 * The only way to the database. Transactions run one after another, across all servers, so a rule
 * that one of them checks still holds when it commits. Never wait for other I/O in one.
 */
export class Database {
  /** Other servers may be using it too. */
  readonly isShared: boolean;
  private tail: Promise<unknown> = Promise.resolve();
  private readonly commitCallbacks = new AsyncLocalStorage<(() => void)[]>();
  private readonly fences = new AsyncLocalStorage<Fence | null>();

  constructor(private readonly source: DataSource) {
    this.isShared = source.options.type === 'postgres';
  }

  async transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    this.refuseNesting();
    const callbacks: (() => void)[] = [];
    const fence = this.fences.getStore();
    const guarded = async (tx: Transaction) => {
      if (this.isShared) await takeTurn(tx);
      await fence?.(tx);
      return work(tx);
    };
    const result = await this.inTurn(() =>
      this.commitCallbacks.run(callbacks, () =>
        this.isShared
          ? // A stricter level would take its snapshot before the turn has come.
            this.source.transaction('READ COMMITTED', guarded).catch(asOutage)
          : this.source.transaction(guarded),
      ),
    );
    this.fences.run(null, () => callbacks.forEach((callback) => callback()));
    return result;
  }

  /** For work that only reads, and decides no write. On PostgreSQL it waits for nobody. */
  async read<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    if (!this.isShared) return this.transaction(work);
    this.refuseNesting();
    const readOnly = async (tx: Transaction) => {
      await tx.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
      return work(tx);
    };
    return this.commitCallbacks.run([], () => this.source.transaction(readOnly).catch(asOutage));
  }

  /** Starts each transaction of `work` with `fence`, for a process that may have been paused. */
  fenced<T>(fence: Fence, work: () => Promise<T>): Promise<T> {
    return this.fences.run(fence, work);
  }

  /** Runs `callback` if the current transaction commits. */
  afterCommit(callback: () => void): void {
    const callbacks = this.commitCallbacks.getStore();
    if (!callbacks) throw new Error('afterCommit needs a transaction.');
    callbacks.push(callback);
  }

  /** Empties SQLite's write-ahead log, which keeps copies of deleted rows such as destroyed keys. */
  async scrub(): Promise<void> {
    if (this.isShared) return;
    await this.inTurn(() => this.source.query('PRAGMA wal_checkpoint(TRUNCATE)'));
  }

  async close(): Promise<void> {
    await this.inTurn(() => this.source.destroy());
  }

  private refuseNesting(): void {
    if (this.commitCallbacks.getStore()) throw new Error('Transactions cannot be nested.');
  }

  /** SQLite has one connection, on which overlapping transactions silently lose writes. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.tail.then(work);
    // Its driver never waits, so a line of transactions would keep every request from being read.
    this.tail = result.catch(() => undefined).then(() => nextTurn());
    return result;
  }
}
