import { Injectable } from '@nestjs/common';
import { UnavailableError } from '#core/errors';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Fleet } from '../fleet/fleet.js';
import { ForgePoller } from './forge-poller.js';
import { Housekeeper } from './housekeeper.js';
import { repeat } from './repeat.js';

const LONGEST_TICK_MS = 5000;

/** The periodic work, done by the leader. Separate loops, so that a slow forge holds up nothing else. */
@Injectable()
export class Reconciler {
  private readonly stopping = new AbortController();
  private loops: Promise<void>[] = [];

  constructor(
    private readonly fleet: Fleet,
    private readonly housekeeper: Housekeeper,
    private readonly poller: ForgePoller,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  start(): void {
    const { fleet, stopping } = this;
    const { reconcileIntervalMs, leaseTimeoutMs } = this.runtime.settings;
    const tickMs = Math.min(LONGEST_TICK_MS, leaseTimeoutMs / 4);
    this.loops = [
      this.every(tickMs, () => fleet.checkIn()),
      this.asLeader(Math.min(reconcileIntervalMs, tickMs), () =>
        this.housekeeper.pass({ judgeSilence: fleet.couldHaveHeard }),
      ),
      this.asLeader(reconcileIntervalMs, () => this.poller.pass(stopping.signal)),
    ];
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
  }

  private asLeader(pauseMs: number, pass: () => Promise<void>): Promise<void> {
    return this.every(pauseMs, async () => (this.fleet.isLeader ? pass() : undefined));
  }

  private every(pauseMs: number, pass: () => Promise<void>): Promise<void> {
    const { logger } = this.runtime;
    const onError = (error: unknown) =>
      error instanceof UnavailableError
        ? logger.warn(error.message)
        : logger.error({ err: error }, 'Reconciling failed');
    return repeat(pass, { pauseMs, signal: this.stopping.signal, onError });
  }
}
