import type { Phase } from '#core/workflow';
import { RunQueue, type Consumer, type RunHandler } from './run-queue.js';

interface Subscription {
  concurrency: number;
  handler: RunHandler;
  running: Set<Promise<void>>;
}

class Lane {
  private readonly waiting = new Set<string>();
  private readonly active = new Set<string>();
  private readonly subscriptions = new Set<Subscription>();

  add(runId: string): void {
    this.waiting.add(runId);
    this.dispatchSoon();
  }

  consume(concurrency: number, handler: RunHandler): Consumer {
    const subscription: Subscription = { concurrency, handler, running: new Set() };
    this.subscriptions.add(subscription);
    this.dispatchSoon();
    return {
      stop: async () => {
        this.subscriptions.delete(subscription);
        await Promise.all(subscription.running);
      },
    };
  }

  /** In a later turn, so that a handler which adds its own id again cannot starve the event loop. */
  private dispatchSoon(): void {
    setImmediate(() => {
      for (const runId of this.waiting) {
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

  async add(phase: Phase, runId: string): Promise<void> {
    this.lanes[phase].add(runId);
  }

  consume(phase: Phase, concurrency: number, handler: RunHandler): Consumer {
    return this.lanes[phase].consume(concurrency, handler);
  }
}
