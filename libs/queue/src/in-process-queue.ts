import type { Phase } from '#core/workflow';
import { RunQueue, type Consumer, type RunHandler } from './run-queue.js';

interface Subscription {
  concurrency: number;
  handler: RunHandler;
  running: Set<Promise<void>>;
}

class Lane {
  /** The turn of each id, oldest first. */
  private readonly waiting = new Map<string, number>();
  private readonly active = new Set<string>();
  private readonly subscriptions = new Set<Subscription>();
  private readonly consumers: Consumer[] = [];
  private isDispatchDue = false;

  add(runId: string, turn: number): void {
    if (!this.waiting.has(runId)) this.waiting.set(runId, turn);
    this.dispatchSoon();
  }

  consume(concurrency: number, handler: RunHandler): Consumer {
    const subscription: Subscription = { concurrency, handler, running: new Set() };
    this.subscriptions.add(subscription);
    this.dispatchSoon();
    const consumer = {
      stop: async () => {
        this.subscriptions.delete(subscription);
        await Promise.all(subscription.running);
      },
    };
    this.consumers.push(consumer);
    return consumer;
  }

  async close(): Promise<void> {
    await Promise.all(this.consumers.map((consumer) => consumer.stop()));
  }

  /** In a later tick, so that a handler which adds its own id again cannot starve the event loop. */
  private dispatchSoon(): void {
    if (this.isDispatchDue) return;
    this.isDispatchDue = true;
    setImmediate(() => {
      this.isDispatchDue = false;
      for (const [runId] of [...this.waiting].toSorted(([, a], [, b]) => a - b)) {
        // A run is offered again while its claim waits for a slow forge, and must not fill the pool.
        if (this.active.has(runId)) continue;
        const free = [...this.subscriptions].find((one) => one.running.size < one.concurrency);
        if (!free) return;
        this.waiting.delete(runId);
        this.deliver(free, runId);
      }
    });
  }

  private deliver({ handler, running }: Subscription, runId: string): void {
    const ended = () => {
      running.delete(delivery);
      this.active.delete(runId);
      this.dispatchSoon();
    };
    const delivery: Promise<void> = Promise.resolve(runId).then(handler).then(ended, ended);
    running.add(delivery);
    this.active.add(runId);
  }
}

/** The queue of a server whose workers are embedded. It forgets everything on restart. */
export class InProcessQueue extends RunQueue {
  private readonly lanes: Record<Phase, Lane> = { plan: new Lane(), apply: new Lane() };

  async add(phase: Phase, runId: string, turn = 1): Promise<void> {
    this.lanes[phase].add(runId, turn);
  }

  consume(phase: Phase, concurrency: number, handler: RunHandler): Consumer {
    return this.lanes[phase].consume(concurrency, handler);
  }

  async check(): Promise<void> {}

  async close(): Promise<void> {
    await Promise.all(Object.values(this.lanes).map((lane) => lane.close()));
  }
}
