import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { UnavailableError } from '#core/errors';
import { startRedis, type Redis } from '../../../test/support/services/redis.js';
import { startRelay } from '../../../test/support/services/relay.js';
import { openBullQueue } from './bull-queue.js';

const WORKER = `
import { openBullQueue } from '#queue/bull-queue';
const queue = await openBullQueue(process.env.REDIS_URL, { info() {}, warn() {} }, { stalledMs: 1000 });
queue.consume('apply', 5, (id) => new Promise(() => console.log(id)));`;

let redis: Redis;

beforeAll(async () => {
  redis = await startRedis();
  return redis.stop;
});

async function open(url: string) {
  const queue = await openBullQueue(url, { info() {}, warn() {} });
  onTestFinished(() => queue.close());
  return queue;
}

it.each(['SIGKILL', 'SIGSTOP'] as const)(
  'passes on the id of a worker hit by %s',
  async (signal) => {
    await redis.flush();
    const queue = await open(redis.url);
    const worker = spawn(process.execPath, ['--input-type=module', '--eval', WORKER], {
      env: { REDIS_URL: redis.url },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void worker.kill('SIGKILL'));
    await queue.add('apply', 'a');
    await once(worker.stdout, 'data');
    const seen: string[] = [];
    queue.consume('apply', 1, async (id) => void seen.push(id));

    worker.kill(signal);

    await expect
      .poll(() => queue.add('apply', 'a').then(() => seen), { timeout: 30_000 })
      .toContain('a');
  },
);

it('rejects and closes when Redis falls silent', async () => {
  const url = new URL(redis.url);
  const relay = await startRelay(Number(url.port));
  onTestFinished(relay.cutOff);
  url.port = String(relay.port);
  const queue = await open(url.href);
  queue.consume('plan', 1, async () => {});
  await queue.check();

  relay.blackHole();

  await expect(queue.add('plan', 'a')).rejects.toThrow(UnavailableError);
  await expect(queue.close()).resolves.toBeUndefined();
});
