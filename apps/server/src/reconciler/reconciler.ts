import { Injectable } from '@nestjs/common';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { ForgePoller } from './forge-poller.js';
import { Housekeeper } from './housekeeper.js';
import { repeat } from './repeat.js';

const LONGEST_HOUSEKEEPING_PAUSE_MS = 5000;

/** Two loops, so that a slow forge never holds up expiry or the recovery of runs. */
@Injectable()
export class Reconciler {
  private readonly stopping = new AbortController();
  private loops: Promise<void>[] = [];

  constructor(
    private readonly housekeeper: Housekeeper,
    private readonly poller: ForgePoller,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  start(): void {
    const { signal } = this.stopping;
    const pauseMs = this.runtime.settings.reconcileIntervalMs;
    const onError = (error: unknown) =>
      this.runtime.logger.error({ err: error }, 'Reconciling failed');
    this.loops = [
      repeat(() => this.housekeeper.pass(), {
        pauseMs: Math.min(pauseMs, LONGEST_HOUSEKEEPING_PAUSE_MS),
        signal,
        onError,
      }),
      repeat(() => this.poller.pass(signal), { pauseMs, signal, onError }),
    ];
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
  }
}
