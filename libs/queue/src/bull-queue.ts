import { BullModule, getQueueToken } from '@nestjs/bull';
import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { UnavailableError } from '#core/errors';
import type { Phase } from '#core/workflow';
import { BullConsumer } from './bull-consumer.js';
import { BullLane, type BullQueue } from './bull-lane.js';
import { RedisHealth, type QueueLogger } from './redis-health.js';
import { redisOptions } from './redis-options.js';
import { RunQueue, type Consumer, type RunHandler } from './run-queue.js';

/**
 * Shorter than any workable lease, so that a lost run is free by the time it is offered again. If
 * a slow worker loses an id, that costs only a claim that finds nothing.
 */
const STALLED_MS = 4000;
const MALFORMED_LOG_INTERVAL_MS = 60_000;

export interface BullQueueOptions {
  /** How long an id stays with a worker that has been killed or paused. */
  stalledMs?: number;
}

/** Needs Redis 6.2 or newer, and succeeds while that is down. A bad URL is a `UserError`. */
export async function openBullQueue(
  redisUrl: string,
  logger: QueueLogger,
  { stalledMs = STALLED_MS }: BullQueueOptions = {},
): Promise<RunQueue> {
  const redis = redisOptions(redisUrl);
  const options = {
    redis,
    prefix: 'planlock',
    settings: { lockDuration: stalledMs },
    // The check would connect both queues at once, even the one that this process never uses.
    skipVersionCheck: true,
  };
  const context = await NestFactory.createApplicationContext(
    BullModule.registerQueue({ name: 'plan', ...options }, { name: 'apply', ...options }),
    { logger: false, abortOnError: false },
  );
  const health = new RedisHealth(`${redis.host}:${redis.port}`, logger);
  const laneOf = (phase: Phase) =>
    new BullLane(context.get<BullQueue>(getQueueToken(phase)), health, stalledMs);
  return new BullRunQueue(context, { plan: laneOf('plan'), apply: laneOf('apply') }, logger);
}

class BullRunQueue extends RunQueue {
  private readonly consumers: Consumer[] = [];
  private lastUsed: Phase = 'plan';
  private malformedLoggedAt = 0;
  private closing: Promise<void> | null = null;
  private isClosed = false;

  constructor(
    private readonly context: INestApplicationContext,
    private readonly lanes: Record<Phase, BullLane>,
    private readonly logger: QueueLogger,
  ) {
    super();
  }

  async add(phase: Phase, runId: string, turn = 1): Promise<void> {
    await this.lane(phase).add(runId, turn);
  }

  consume(phase: Phase, concurrency: number, handler: RunHandler): Consumer {
    const onMalformed = () => this.logMalformed(phase);
    const consumer = new BullConsumer(this.lane(phase), concurrency, handler, onMalformed);
    this.consumers.push(consumer);
    return consumer;
  }

  async check(): Promise<void> {
    await this.lane(this.lastUsed).ping();
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    await Promise.all(this.consumers.map((consumer) => consumer.stop()));
    this.isClosed = true;
    for (const lane of Object.values(this.lanes)) lane.disconnect();
    await this.context.close();
  }

  private lane(phase: Phase): BullLane {
    // A lane connects on first use, and nothing would end that connection.
    if (this.isClosed) throw new UnavailableError('The queue is closed.');
    this.lastUsed = phase;
    return this.lanes[phase];
  }

  private logMalformed(phase: Phase): void {
    if (Date.now() - this.malformedLoggedAt < MALFORMED_LOG_INTERVAL_MS) return;
    this.malformedLoggedAt = Date.now();
    this.logger.warn({ phase }, 'Dropped a queue message that Planlock did not write');
  }
}
