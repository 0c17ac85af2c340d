import type { Phase } from '#core/workflow';

export type RunHandler = (runId: string) => Promise<void>;

export interface Consumer {
  /** Takes no more ids, and resolves when the running handlers have ended. */
  stop(): Promise<void>;
}

/**
 * Tells workers which runs to claim. The database is the truth and this is only a hint: a delivery
 * may be lost or repeated, so waiting runs are added again and a handler must claim before it acts.
 */
export abstract class RunQueue {
  /**
   * Does nothing if the id is already waiting, and hands no id to a second handler while a live one
   * has it. `turn` is a small positive integer, by default 1. Rejects with `UnavailableError`.
   */
  abstract add(phase: Phase, runId: string, turn?: number): Promise<void>;

  /**
   * Delivers the lowest turn first, and within a turn the oldest. A handler logs its own faults: a
   * rejection is dropped, not retried.
   */
  abstract consume(phase: Phase, concurrency: number, handler: RunHandler): Consumer;

  /** Rejects with `UnavailableError` while the queue cannot be reached. */
  abstract check(): Promise<void>;

  /** Stops the consumers, and then lets go of any connection. Safe to repeat. */
  abstract close(): Promise<void>;
}
