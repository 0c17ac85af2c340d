import { Injectable } from '@nestjs/common';
import { messageOf, UnavailableError } from '#core/errors';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { TOPICS, type Handler, type Topic } from './messages.js';
import { OutboxMessage } from './outbox-message.entity.js';
import { planRetry } from './retry-policy.js';

const CONCURRENCY = 8;
const POLL_MS = 250;

/** Delivers each outbox message at least once. */
@Injectable()
export class Dispatcher {
  private readonly handlers: { [T in Topic]?: Handler<T> } = {};
  private readonly deliveries = new Set<Promise<void>>();
  private timer: NodeJS.Timeout | null = null;
  private pass: Promise<void> = Promise.resolve();
  private passIsWaiting = false;

  constructor(
    private readonly database: Database,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  handle<T extends Topic>(topic: T, handler: Handler<T>): void {
    if (this.handlers[topic]) throw new Error(`${topic} already has a handler.`);
    Object.assign(this.handlers, { [topic]: handler });
  }

  async start(): Promise<void> {
    const unhandled = Object.keys(TOPICS).filter((topic) => !(topic in this.handlers));
    if (unhandled.length > 0) throw new Error(`No handler for ${unhandled.join(', ')}.`);
    await this.database.transaction(async (tx) => {
      await tx.update(OutboxMessage, { claimed: true }, { claimed: false });
      // A restart often brings the fix, such as a token with the right scopes.
      await tx.update(OutboxMessage, { parked: true }, { notBefore: 0 });
    });
    this.timer = setInterval(() => this.wake(), POLL_MS);
    this.wake();
  }

  wake(): void {
    if (!this.timer || this.passIsWaiting) return;
    this.passIsWaiting = true;
    this.pass = this.pass
      .then(() => this.deliverDue())
      .catch((error: unknown) => this.runtime.logger.error({ err: error }, 'Outbox pass failed'));
  }

  /** Resolves when nothing is being delivered and nothing is due. */
  async settled(): Promise<void> {
    do {
      await Promise.all(this.deliveries);
      this.wake();
      await this.pass;
    } while (this.deliveries.size > 0);
  }

  async stop(): Promise<void> {
    if (this.timer) clearInterval(this.timer);
    this.timer = null;
    await this.pass;
    await Promise.all(this.deliveries);
  }

  private async deliverDue(): Promise<void> {
    this.passIsWaiting = false;
    const room = CONCURRENCY - this.deliveries.size;
    if (!this.timer || room === 0) return;
    for (const message of await this.database.transaction((tx) => this.claimDue(tx, room))) {
      const delivery = this.deliver(message)
        .catch((error: unknown) => this.runtime.logger.error({ err: error }, 'Outbox write failed'))
        .finally(() => {
          this.deliveries.delete(delivery);
          this.wake();
        });
      this.deliveries.add(delivery);
    }
  }

  private async claimDue(tx: Transaction, limit: number): Promise<OutboxMessage[]> {
    const due = await tx
      .createQueryBuilder(OutboxMessage, 'm')
      .where('m.notBefore <= :now', { now: this.runtime.now() })
      .andWhere(
        `NOT EXISTS (SELECT 1 FROM outbox o WHERE o.lane = m.lane
           AND (o.claimed OR (o.stream = m.stream AND o.id < m.id AND NOT o.parked)))`,
      )
      .orderBy('m.id')
      .limit(limit)
      .getMany();
    const firstOfEachLane = due.filter(
      (message, index) => due.findIndex(({ lane }) => lane === message.lane) === index,
    );
    for (const message of firstOfEachLane) {
      message.attempts += 1;
      await tx.update(OutboxMessage, message.id, { claimed: true, attempts: message.attempts });
    }
    return firstOfEachLane;
  }

  private async deliver<T extends Topic>(message: OutboxMessage<T>): Promise<void> {
    const { id, topic, lane, attempts } = message;
    try {
      const handler = this.handlers[topic];
      if (!handler) throw new Error(`No handler for ${topic}.`);
      await handler(message.payload, { key: message.key, isRetry: attempts > 1 });
      await this.database.transaction((tx) => tx.delete(OutboxMessage, id));
    } catch (error) {
      const { delayMs, parked } = planRetry(error, attempts);
      const facts = { topic, lane, attempts, retryInMs: delayMs };
      if (error instanceof UnavailableError) this.runtime.logger.warn(facts, error.message);
      else this.runtime.logger.error({ ...facts, err: error }, messageOf(error));
      const notBefore = this.runtime.now() + delayMs;
      await this.database.transaction((tx) =>
        tx.update(OutboxMessage, id, { claimed: false, notBefore, parked }),
      );
    }
  }
}
