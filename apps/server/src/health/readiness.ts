import { Inject, Injectable } from '@nestjs/common';
import { messageOf } from '#core/errors';
import { RunQueue } from '#queue/run-queue';
import { ArtifactStore } from '#seal/artifact-store';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { sharedAnswer } from '../common/shared-answer.js';
import { Database } from '../database/database.js';
import { checkStore } from '../vault/store-marker.js';

export const STORE_MARKER_ID = Symbol('StoreMarkerId');

export const CHECKS = ['database', 'queue', 'store'] as const;

export type Check = (typeof CHECKS)[number];

const TIMEOUT_MS = 2000;
const FRESH_MS = 2000;

@Injectable()
export class Readiness {
  isStopping = false;
  private readonly checks: Record<Check, () => Promise<unknown>>;
  private readonly failing = new Set<Check>();

  constructor(
    database: Database,
    queue: RunQueue,
    store: ArtifactStore,
    @Inject(STORE_MARKER_ID) markerId: string,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {
    const shared = (ask: () => Promise<unknown>, freshMs = FRESH_MS) =>
      sharedAnswer(ask, { timeoutMs: TIMEOUT_MS, freshMs });
    this.checks = {
      // A server can answer nothing without it, and one row is cheap, so this is never stale.
      database: shared(() => database.read((tx) => tx.query('SELECT id FROM installation')), 0),
      queue: shared(() => queue.check()),
      store: shared(() => checkStore(store, markerId)),
    };
  }

  async findFailing(checks: Check[]): Promise<Check[]> {
    const passed = await Promise.all(checks.map((check) => this.passes(check)));
    return checks.filter((_, index) => !passed[index]);
  }

  /** The cause may name an address, so it goes only to the log, and only once. */
  private async passes(check: Check): Promise<boolean> {
    const { logger } = this.runtime;
    try {
      await this.checks[check]();
      if (this.failing.delete(check)) logger.info({ check }, 'A readiness check passes again');
      return true;
    } catch (error) {
      if (!this.failing.has(check))
        logger.warn({ check, error: messageOf(error) }, 'A readiness check fails');
      this.failing.add(check);
      return false;
    }
  }
}
