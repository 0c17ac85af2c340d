import { setTimeout as sleep } from 'node:timers/promises';
import type { BullLane, Connection, Delivery } from './bull-lane.js';
import type { Consumer, RunHandler } from './run-queue.js';

const RETRY_MS = 500;
const RENEWALS_PER_LOCK = 4;

/** `RedisHealth` has logged the fault, and the next round or the lock's end repairs it. */
const ignore = () => {};

/**
 * Stands in for Bull's `process()`, which gives up renewing a lock after one fault, obeys the
 * options of a forged job, and goes on taking jobs for a paused process.
 */
export class BullConsumer implements Consumer {
  private readonly running = new Map<string, Promise<void>>();
  private readonly connection: Connection;
  private readonly loop: Promise<void>;
  private isStopped = false;
  private wake = ignore;

  constructor(
    private readonly lane: BullLane,
    private readonly concurrency: number,
    private readonly handler: RunHandler,
    private readonly onMalformed: () => void,
  ) {
    this.connection = lane.newConnection();
    this.loop = this.consume();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.wake();
    await this.loop;
    await Promise.all(this.running.values());
  }

  private async consume(): Promise<void> {
    const sweeper = setInterval(() => void this.lane.sweep().catch(ignore), this.lane.stalledMs);
    while (!this.isStopped) {
      if (this.running.size >= this.concurrency) await this.untilWoken();
      else await this.takeNext().catch(() => this.untilWoken(() => sleep(RETRY_MS)));
    }
    clearInterval(sweeper);
    this.connection.disconnect();
  }

  private async takeNext(): Promise<void> {
    const delivery = await this.lane.take();
    if (delivery === null) return this.untilWoken(() => this.lane.awaitJob(this.connection));
    const { runId } = delivery;
    if (runId === null) this.onMalformed();
    if (runId === null || this.isStopped) return delivery.finish();
    // Redis may have forgotten that the id is here. The handler that has it finishes this job too.
    if (!this.running.has(runId)) this.running.set(runId, this.handle(runId, delivery));
  }

  private async handle(runId: string, delivery: Delivery): Promise<void> {
    let renewal = Promise.resolve();
    const renewer = setInterval(() => {
      renewal = delivery.renew().catch(ignore);
    }, this.lane.stalledMs / RENEWALS_PER_LOCK);
    await Promise.resolve(runId).then(this.handler).catch(ignore);
    clearInterval(renewer);
    await renewal;
    await delivery.finish().catch(ignore);
    const wasFull = this.running.size >= this.concurrency;
    this.running.delete(runId);
    if (wasFull) this.wake();
  }

  /** Waits until a place in the pool is freed, the consumer is stopped, or `event` has settled. */
  private untilWoken(event?: () => Promise<void>): Promise<void> {
    if (this.isStopped) return Promise.resolve();
    return new Promise((resolve, reject) => {
      this.wake = resolve;
      event?.().then(resolve, reject);
    });
  }
}
