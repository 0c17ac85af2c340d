import { setTimeout } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '#core/errors';
import { LeaseLostError } from '#core/run-gateway';

const FIRST_DELAY_MS = 200;
const LONGEST_DELAY_MS = 10_000;

export async function retryUntilTaken(
  send: () => Promise<void>,
  logger: Logger,
  attempts = Infinity,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (error instanceof LeaseLostError || attempt >= attempts) throw error;
      logger.warn({ attempt, error: messageOf(error) }, 'The server did not take a result');
      await setTimeout(Math.min(FIRST_DELAY_MS * 2 ** (attempt - 1), LONGEST_DELAY_MS));
    }
  }
}
