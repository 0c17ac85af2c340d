import { setTimeout } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '#core/errors';
import type { Lease, RunGateway } from '#core/run-gateway';
import type { LiveFilter } from '#review/live-filter';

const BATCH_MS = 250;
const BATCH_LINES = 5000;
const LAST_BATCH_MS = 2000;

/** Sends a run's safe lines to the server. A slow or absent server never holds up the run. */
export class LiveLog {
  private unsent: string[] = [];
  private sent = 0;
  private filter: LiveFilter | null = null;
  private sending: Promise<void> | null = null;
  private hasWarned = false;
  private readonly timer = setInterval(() => void this.flush(), BATCH_MS);

  constructor(
    private readonly lease: Lease,
    private readonly gateway: Pick<RunGateway, 'appendLog'>,
    private readonly logger: Logger,
  ) {}

  write(redactedLine: string): void {
    this.unsent.push(redactedLine);
  }

  /** Sends what `filter` lets through while `work` feeds it. */
  async follow<T>(filter: LiveFilter, work: () => Promise<T>): Promise<T> {
    this.filter = filter;
    try {
      return await work();
    } finally {
      this.filter = null;
      this.unsent = this.unsent.concat(filter.take('ended'));
    }
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await Promise.race([this.flush(), setTimeout(LAST_BATCH_MS, null, { ref: false })]);
  }

  private flush(): Promise<void> {
    this.unsent = this.unsent.concat(this.filter?.take('running') ?? []);
    return (this.sending ??= this.send().finally(() => (this.sending = null)));
  }

  private async send(): Promise<void> {
    try {
      while (this.unsent.length > 0) {
        const batch = this.unsent.slice(0, BATCH_LINES);
        await this.gateway.appendLog(this.lease, this.sent, batch);
        this.unsent.splice(0, batch.length);
        this.sent += batch.length;
      }
    } catch (error) {
      if (!this.hasWarned) this.logger.warn({ error: messageOf(error) }, 'The live log is behind');
      this.hasWarned = true;
    }
  }
}
