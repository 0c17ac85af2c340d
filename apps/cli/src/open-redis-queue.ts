import type { Logger } from 'pino';
import { messageOf, UserError } from '#core/errors';
import { openBullQueue } from '#queue/bull-queue';
import type { RunQueue } from '#queue/run-queue';

const REFUSED = /WRONGPASS|NOAUTH|unauthenticated/;

/** A Redis that is down may come back, but one that refuses the password would never give work. */
export async function openRedisQueue(redisUrl: string, logger: Logger): Promise<RunQueue> {
  const queue = await openBullQueue(redisUrl, logger);
  const fault = await queue.check().then(() => '', messageOf);
  if (!REFUSED.test(fault)) return queue;
  await queue.close();
  throw new UserError(
    `Redis at ${new URL(redisUrl).host} refuses the password, or wants one. Correct --redis-url, as in \`redis://:PASSWORD@HOST\`.`,
  );
}
