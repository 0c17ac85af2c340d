import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { z } from 'zod';
import { messageOf, UnavailableError } from '#core/errors';
import { WORKERS_PATH, type WorkerFacts } from '#core/worker-protocol';
import type { ServerClient } from './server-client.js';

const LONGEST_PAUSE_MS = 5000;
const TIMEOUT_MS = 10_000;

const welcome = z.object({ leaseTimeoutMs: z.number() });

/** Keeps telling the servers that this worker is there, and what it has. */
export class Presence {
  /** Why the last check-in failed; null if it did not. */
  fault: string | null = 'The worker has not checked in yet.';
  private pauseMs = 1000;
  private readonly leaving = new AbortController();
  private loop: Promise<void> = Promise.resolve();

  constructor(
    private readonly client: ServerClient,
    private readonly facts: WorkerFacts,
    private readonly logger: Logger,
  ) {}

  /** Throws if a server refuses the worker. Servers that are not up yet are waited for. */
  async start(): Promise<void> {
    await this.checkIn().catch((error: unknown) => {
      if (!(error instanceof UnavailableError)) throw error;
      this.noteFault(error);
    });
    this.loop = this.repeat();
  }

  async stop(): Promise<void> {
    this.leaving.abort();
    await this.loop;
    const call = { method: 'DELETE', timeoutMs: TIMEOUT_MS } as const;
    // The servers notice its silence in any case.
    await this.client.send(`${WORKERS_PATH}/${this.facts.id}`, call).catch(() => {});
  }

  private async repeat(): Promise<void> {
    const { signal } = this.leaving;
    while (await sleep(this.pauseMs, true, { signal }).catch(() => false)) {
      await this.checkIn().catch((error: unknown) => this.noteFault(error));
    }
  }

  private async checkIn(): Promise<void> {
    const call = { body: this.facts, timeoutMs: TIMEOUT_MS };
    const { leaseTimeoutMs } = await this.client.ask(WORKERS_PATH, call, welcome);
    this.pauseMs = Math.min(LONGEST_PAUSE_MS, leaseTimeoutMs / 4);
    if (this.fault !== null) this.logger.info('Checked in with the server');
    this.fault = null;
  }

  private noteFault(error: unknown): void {
    const fault = messageOf(error);
    if (fault !== this.fault) this.logger.warn(fault);
    this.fault = fault;
  }
}
