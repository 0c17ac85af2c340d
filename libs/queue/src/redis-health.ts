import { messageOf, UnavailableError } from '#core/errors';

export interface QueueLogger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
}

/** Turns Redis's faults into `UnavailableError`, and logs only the start and end of an outage. */
export class RedisHealth {
  private isDown = false;
  private connectionFault: string | null = null;

  constructor(
    private readonly address: string,
    private readonly logger: QueueLogger,
  ) {}

  /** Kept because a command that fails for it says only that it ran out of retries. */
  noteConnectionFault(error: unknown): void {
    this.connectionFault = messageOf(error);
  }

  async watch<T>(commands: () => Promise<T>): Promise<T> {
    try {
      const result = await commands();
      if (this.isDown) this.logger.info({ redis: this.address }, 'Redis is back');
      this.isDown = false;
      this.connectionFault = null;
      return result;
    } catch (error) {
      // Only the message: the client's errors carry their command, which may hold the password.
      const cause = this.connectionFault ?? messageOf(error);
      if (!this.isDown) this.logger.warn({ redis: this.address, cause }, 'Redis is unavailable');
      this.isDown = true;
      throw new UnavailableError(`Redis at ${this.address} is unavailable: ${cause}`);
    }
  }
}
