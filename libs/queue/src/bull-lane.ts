import type { Job, Queue } from 'bull';
import { z } from 'zod';
import type { RedisHealth } from './redis-health.js';

/** What Bull's own processing loop uses, and its types leave out. */
export interface BullQueue extends Queue<unknown> {
  token: string;
  /** Takes and locks the next job in one step. */
  moveToActive(): Promise<Job<unknown> | null>;
}

export type Connection = Queue['client'];

export interface Delivery {
  /** Null if the message is not one that `add` writes. */
  runId: string | null;
  /** Keeps the id from other workers for another `stalledMs`. */
  renew(): Promise<void>;
  finish(): Promise<void>;
}

const Message = z.strictObject({ runId: z.string().regex(/^[\w-]{1,100}$/) });

/**
 * Removes every trace of a job that neither waits nor is locked by someone else, and answers 1 if
 * it did. Bull ignores an id whose key exists, and a flush or a crash can leave one behind.
 */
const FORGET = `
local job, lock, wait, paused, active, priority = unpack(KEYS)
local id, token = unpack(ARGV)
if redis.call('PTTL', lock) > 0 and redis.call('GET', lock) ~= token then return 0 end
redis.call('DEL', lock)
redis.call('LREM', active, 0, id)
if redis.call('LPOS', wait, id) or redis.call('LPOS', paused, id) then return 0 end
redis.call('DEL', job)
redis.call('ZREM', priority, id)
return 1`;

/** Shorter than the time in which Redis must answer. */
const WAIT_SECONDS = 2;

/** The prefix keeps a job's key apart from the queue's own, such as `wait`. */
const jobIdOf = (runId: string) => `run-${runId}`;

/** One phase's Bull queue. It connects on first use. */
export class BullLane {
  constructor(
    private readonly queue: BullQueue,
    private readonly health: RedisHealth,
    readonly stalledMs: number,
  ) {
    queue.on('error', (error) => health.noteConnectionFault(error));
  }

  add(runId: string, turn: number): Promise<void> {
    const jobId = jobIdOf(runId);
    return this.health.watch(async () => {
      if (await this.forget(jobId)) await this.queue.add({ runId }, { jobId, priority: turn });
    });
  }

  take(): Promise<Delivery | null> {
    return this.health.watch(async () => {
      try {
        const job = await this.queue.moveToActive();
        return job && this.deliveryOf(job);
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
        // Bull cannot name a job whose JSON is broken. It is swept once its lock has run out.
        return { runId: null, renew: async () => {}, finish: async () => {} };
      }
    });
  }

  /** For `awaitJob`, which blocks it. The caller disconnects it. */
  newConnection(): Connection {
    return this.queue.client.duplicate().on('error', () => {});
  }

  /** Resolves when a job waits, or after a while. Takes none, as a paused process would keep it. */
  async awaitJob(connection: Connection): Promise<void> {
    const wait = this.queue.toKey('wait');
    await connection.blmove(wait, wait, 'RIGHT', 'RIGHT', WAIT_SECONDS);
  }

  /** Drops the jobs of dead workers. The server adds those again that still need to run. */
  sweep(): Promise<void> {
    return this.health.watch(async () => {
      const active = await this.queue.client.lrange(this.queue.toKey('active'), 0, -1);
      await Promise.all(active.map((jobId) => this.forget(jobId)));
    });
  }

  async ping(): Promise<void> {
    await this.health.watch(() => this.queue.client.ping());
  }

  /** Bull's own closing waits for Redis to answer. */
  disconnect(): void {
    for (const client of this.queue.clients.splice(0)) client.on('error', () => {}).disconnect();
  }

  private deliveryOf(job: Job<unknown>): Delivery {
    const runId = Message.safeParse(job.data).data?.runId;
    return {
      runId: runId !== undefined && job.id === jobIdOf(runId) ? runId : null,
      renew: () =>
        this.health.watch(async () => {
          // The lock is gone after a flush or an outage, though the handler lives.
          if (!(await job.extendLock(this.stalledMs))) await job.takeLock();
        }),
      finish: async () => {
        await this.health.watch(() => this.forget(String(job.id), this.queue.token));
      },
    };
  }

  private async forget(jobId: string, token = ''): Promise<boolean> {
    const names = [jobId, `${jobId}:lock`, 'wait', 'paused', 'active', 'priority'];
    const keys = names.map((name) => this.queue.toKey(name));
    return (await this.queue.client.eval(FORGET, keys.length, ...keys, jobId, token)) === 1;
  }
}
