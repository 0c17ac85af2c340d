import { Injectable } from '@nestjs/common';
import { UnavailableError } from '#core/errors';
import { faultForLog } from '../common/fault-for-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { claimDue, keepClaimed, tendClaims, whileClaimed } from './claims.js';
import { Flood } from './flood.js';
import { TOPICS, type Handler, type Topic } from './messages.js';
import { OutboxMessage } from './outbox-message.entity.js';
import { planRetry } from './retry-policy.js';

const CONCURRENCY = 8;
const POLL_MS = 250;

/** Delivers each outbox message at least once, by whichever server claims it. */
@Injectable()
export class Dispatcher {
  /** During one, only the poll starts deliveries, and one at a time. */
  readonly flood = new Flood();
  private readonly handlers: { [T in Topic]?: Handler<T> } = {};
  private readonly deliveries = new Map<OutboxMessage, Promise<void>>();
  private timer: NodeJS.Timeout | null = null;
  private pass: Promise<void> = Promise.resolve();
  private passIsWaiting = false;
  private lastPassAt = Infinity;
  private patientUntil = 0;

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
    // A restart often brings the fix, such as a token with the right scopes.
    await this.database.transaction((tx) =>
      tx.update(OutboxMessage, { parked: true }, { notBefore: 0 }),
    );
    this.timer = setInterval(() => this.startPass(), POLL_MS);
    this.wake();
  }

  wake(): void {
    if (!this.flood.isOn) this.startPass();
  }

  /** Resolves when nothing is being delivered and nothing is due. */
  async settled(): Promise<void> {
    do {
      await Promise.all(this.deliveries.values());
      this.startPass();
      await this.pass;
    } while (this.deliveries.size > 0);
  }

  async stop(): Promise<void> {
    if (this.timer) clearInterval(this.timer);
    this.timer = null;
    await this.pass;
    await Promise.all(this.deliveries.values());
  }

  private startPass(): void {
    if (!this.timer || this.passIsWaiting) return;
    this.passIsWaiting = true;
    this.pass = this.pass
      .then(() => this.deliverDue())
      .catch((error: unknown) => this.report(error, 'Outbox pass failed'));
  }

  private async deliverDue(): Promise<void> {
    this.passIsWaiting = false;
    if (!this.timer) return;
    const claimed = await this.database.transaction(async (tx) => {
      const held = [...this.deliveries.keys()].map(({ id }) => id);
      await tendClaims(tx, { held, judgeSilence: this.notePass() }, this.runtime);
      const room = Math.min(CONCURRENCY - held.length, this.flood.isOn ? 1 : Infinity);
      return room > 0 ? claimDue(tx, room, this.runtime) : [];
    });
    for (const message of claimed) {
      const delivery = this.deliver(message)
        .catch((error: unknown) => this.report(error, 'Outbox write failed'))
        .finally(() => {
          this.deliveries.delete(message);
          this.wake();
        });
      this.deliveries.set(message, delivery);
    }
  }

  /** False for a while after a gap between passes: what held us up may have held up the others. */
  private notePass(): boolean {
    const now = this.runtime.now();
    const halfLease = this.runtime.settings.leaseTimeoutMs / 2;
    if (now - this.lastPassAt > halfLease) this.patientUntil = now + halfLease;
    this.lastPassAt = now;
    return now >= this.patientUntil;
  }

  /** The poll would otherwise log an outage four times a second. */
  private report(error: unknown, what: string): void {
    if (error instanceof UnavailableError) this.runtime.logger.debug(`${what}: ${error.message}`);
    else this.runtime.logger.error({ err: error }, what);
  }

  private async deliver<T extends Topic>(message: OutboxMessage<T>): Promise<void> {
    const { topic, lane, attempts } = message;
    try {
      const handler = this.handlers[topic];
      if (!handler) throw new Error(`No handler for ${topic}.`);
      await this.database.fenced(
        (tx) => keepClaimed(tx, message, this.runtime),
        () =>
          handler(message.payload, { key: message.key, isRetry: attempts > 1, attempt: attempts }),
      );
      await this.database.transaction((tx) => tx.delete(OutboxMessage, whileClaimed(message)));
    } catch (error) {
      const { delayMs, parked } = planRetry(error, attempts);
      const facts = { topic, lane, attempts, retryInMs: delayMs };
      if (error instanceof UnavailableError) this.runtime.logger.warn(facts, error.message);
      else this.runtime.logger.error({ ...facts, err: error }, faultForLog(error));
      const notBefore = this.runtime.now() + delayMs;
      await this.database.transaction((tx) =>
        tx.update(OutboxMessage, whileClaimed(message), { claimed: false, notBefore, parked }),
      );
    }
  }
}
