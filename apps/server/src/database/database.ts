import { AsyncLocalStorage } from 'node:async_hooks';
import type { DataSource, EntityManager } from 'typeorm';

export type Transaction = EntityManager;

/**
 * The only way to the database, for reads too. SQLite has one connection, on which overlapping
 * transactions silently lose writes, so they run one after another. Never wait for other I/O in one.
 */
export class Database {
  private tail: Promise<unknown> = Promise.resolve();
  private readonly commitCallbacks = new AsyncLocalStorage<(() => void)[]>();

  constructor(private readonly source: DataSource) {}

  async transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    if (this.commitCallbacks.getStore()) throw new Error('Transactions cannot be nested.');
    const callbacks: (() => void)[] = [];
    const result = await this.inTurn(() =>
      this.commitCallbacks.run(callbacks, () => this.source.transaction(work)),
    );
    for (const callback of callbacks) callback();
    return result;
  }

  /** Runs `callback` if the current transaction commits. */
  afterCommit(callback: () => void): void {
    const callbacks = this.commitCallbacks.getStore();
    if (!callbacks) throw new Error('afterCommit needs a transaction.');
    callbacks.push(callback);
  }

  /** Empties the write-ahead log, which keeps copies of deleted rows such as destroyed keys. */
  async scrub(): Promise<void> {
    await this.inTurn(() => this.source.query('PRAGMA wal_checkpoint(TRUNCATE)'));
  }

  async close(): Promise<void> {
    await this.inTurn(() => this.source.destroy());
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.tail.then(work);
    this.tail = result.catch(() => undefined);
    return result;
  }
}
