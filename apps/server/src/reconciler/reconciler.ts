import { setMaxListeners } from 'node:events';
import { Injectable } from '@nestjs/common';
import { UnavailableError } from '#core/errors';
import { Pruner } from '../auth/pruner.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { CheckStarter } from '../drift/check-starter.js';
import { Discovery } from '../drift/discovery.js';
import { DriftRetention } from '../drift/drift-retention.js';
import { Scheduler } from '../drift/scheduler.js';
import { Fleet } from '../fleet/fleet.js';
import { SigningKeys } from '../identity/signing-keys.js';
import { RunLogs } from '../logs/run-logs.js';
import { KeyWatch } from '../master-keys/key-watch.js';
import { QueuePoller } from '../merge-queue/queue-poller.js';
import { Retention } from '../retention/retention.js';
import { asLeader } from './as-leader.js';
import { ForgePoller } from './forge-poller.js';
import { Housekeeper } from './housekeeper.js';
import { Redeliveries, REDELIVERY_INTERVAL_MS } from './redeliveries.js';
import { repeat } from './repeat.js';

const LONGEST_TICK_MS = 5000;
/** The longest that a pull's run waits until a drift check is told to give way. */
const DRIFT_TICK_MS = 1000;
const TIDY_INTERVAL_MS = 15 * 60_000;

/** The periodic work, done by the leader. Separate loops, so that a slow forge holds up nothing else. */
@Injectable()
export class Reconciler {
  private readonly stopping = new AbortController();
  private loops: Promise<void>[] = [];

  constructor(
    private readonly fleet: Fleet,
    private readonly housekeeper: Housekeeper,
    private readonly poller: ForgePoller,
    private readonly queuePoller: QueuePoller,
    private readonly redeliveries: Redeliveries,
    private readonly logs: RunLogs,
    private readonly pruner: Pruner,
    private readonly retention: Retention,
    private readonly signingKeys: SigningKeys,
    private readonly keyWatch: KeyWatch,
    private readonly driftDiscovery: Discovery,
    private readonly driftScheduler: Scheduler,
    private readonly driftStarter: CheckStarter,
    private readonly driftRetention: DriftRetention,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  start(): void {
    const { fleet } = this;
    const { signal } = this.stopping;
    // Each loop listens, and there are more than the ten at which Node warns of a leak.
    setMaxListeners(0, signal);
    const { reconcileIntervalMs, leaseTimeoutMs, retentionMs, redisUrl } = this.runtime.settings;
    const tickMs = Math.min(LONGEST_TICK_MS, leaseTimeoutMs / 4);
    const lead = (pauseMs: number, pass: () => Promise<void>) => {
      const task = asLeader(pass, { pauseMs, tickMs, isLeader: () => fleet.isLeader });
      return this.every(task.pauseMs, task.look);
    };
    const shortestRetentionMs = Math.min(...Object.values(retentionMs).map((ms) => ms ?? Infinity));
    const hasDriftRules = this.runtime.settings.repoConfig.repos.some(({ rules }) =>
      rules.some(({ drift }) => drift),
    );
    this.loops = [
      this.every(tickMs, () => fleet.checkIn()),
      this.every(tickMs, () => this.keyWatch.pass(signal)),
      // Without Redis the leader's offers reach only its own workers, which may be busy or stopping.
      this.every(tickMs, async () => {
        if (redisUrl === null && !fleet.isLeader) await this.housekeeper.offerQueued();
      }),
      lead(Math.min(reconcileIntervalMs, tickMs), () =>
        this.housekeeper.pass({ judgeSilence: fleet.couldHaveHeard }),
      ),
      lead(reconcileIntervalMs, () => this.poller.pass(signal)),
      lead(reconcileIntervalMs, () => this.queuePoller.pass(signal)),
      lead(REDELIVERY_INTERVAL_MS, () => this.redeliveries.pass(signal)),
      lead(reconcileIntervalMs, () => this.logs.archive(signal)),
      lead(TIDY_INTERVAL_MS, () => this.pruner.prune()),
      lead(TIDY_INTERVAL_MS, () => this.signingKeys.rotate()),
      lead(Math.min(TIDY_INTERVAL_MS, Math.max(shortestRetentionMs, tickMs)), async () => {
        await this.retention.pass(signal);
        await this.driftRetention.pass(signal);
      }),
      lead(tickMs, () => this.driftDiscovery.pass(signal)),
      ...(hasDriftRules
        ? [
            lead(DRIFT_TICK_MS, () => this.driftScheduler.pass()),
            lead(DRIFT_TICK_MS, () => this.driftStarter.pass(signal)),
          ]
        : []),
    ];
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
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
