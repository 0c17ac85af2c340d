import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { UnavailableError } from '#core/errors';
import { heldHandler } from '../../../test/support/held-handler.js';
import { startRedis, type Redis } from '../../../test/support/services/redis.js';
import { startRelay } from '../../../test/support/services/relay.js';
import { openBullQueue } from './bull-queue.js';
import { InProcessQueue } from './in-process-queue.js';
import type { RunQueue } from './run-queue.js';

let redis: Redis;
let logged: string[];

beforeAll(async () => {
  redis = await startRedis();
  return redis.stop;
});
beforeEach(async () => {
  logged = [];
  await redis.start();
  await redis.flush();
});

async function openBull({ url = redis.url, stalledMs = 60_000 } = {}) {
  const lines = logged;
  const log = (fields: object, message: string) => lines.push(message + JSON.stringify(fields));
  const queue = await openBullQueue(url, { info: log, warn: log }, { stalledMs });
  onTestFinished(() => queue.close());
  return queue;
}

const SOON = { timeout: 30_000, interval: 20 };

/** Polled, it adds the id again and again, as the server does. */
const offering = (queue: RunQueue, id: string, started: string[]) => () =>
  queue.add('plan', id).then(() => started);

const keys = async () => ((await redis.command('KEYS', '*')) as string[]).toSorted();

describe.each([
  ['in process', async () => new InProcessQueue()],
  ['on Bull', openBull],
])('the queue %s', (_, open) => {
  it('delivers a phase its own ids, oldest first, no more at once than asked', async () => {
    const queue = await open();
    const plans = heldHandler();
    await queue.add('apply', 'x');
    for (const id of ['c', 'b', 'a']) await queue.add('plan', id);

    queue.consume('plan', 2, plans.handler);
    await expect.poll(() => plans.started, SOON).toEqual(['c', 'b']);
    await sleep(50);
    expect(plans.started).toEqual(['c', 'b']);

    plans.finish('b');
    await expect.poll(() => plans.started, SOON).toEqual(['c', 'b', 'a']);
  });

  it('delivers the lowest turn first, and leaves a waiting id in its place', async () => {
    const queue = await open();
    const seen: string[] = [];
    const turns = Object.entries({ z3: 3, z1: 1, z2: 2, a10: 10, a1: 1, a2: 2 });
    for (const [id, turn] of turns) await queue.add('plan', id, turn);
    for (const [id] of turns.toReversed()) await queue.add('plan', id, 1);

    queue.consume('plan', 1, async (id) => void seen.push(id));

    await expect.poll(() => seen, SOON).toEqual(['z1', 'a1', 'z2', 'a2', 'z3', 'a10']);
  });

  it('delivers an id again only once its handler has ended', async () => {
    const queue = await open();
    const plans = heldHandler();
    await Promise.all([queue.add('plan', 'a'), queue.add('plan', 'a')]);
    queue.consume('plan', 5, plans.handler);
    queue.consume('plan', 5, plans.handler);
    await expect.poll(() => plans.started, SOON).toEqual(['a']);

    await queue.add('plan', 'a');
    await queue.add('plan', 'b');
    await expect.poll(() => plans.started, SOON).toEqual(['a', 'b']);

    plans.finish('a');
    await expect.poll(offering(queue, 'a', plans.started), SOON).toEqual(['a', 'b', 'a']);
  });

  it('goes on after a handler rejects or throws, and retries neither', async () => {
    const queue = await open();
    const seen: string[] = [];
    queue.consume('apply', 1, (id) => {
      seen.push(id);
      if (id === 'throws') throw new Error(id);
      return id === 'rejects' ? Promise.reject(new Error(id)) : Promise.resolve();
    });

    for (const id of ['rejects', 'throws', 'works']) await queue.add('apply', id);

    await expect.poll(() => seen, SOON).toEqual(['rejects', 'throws', 'works']);
  });

  it('waits for running handlers on stop, and leaves the rest to the next consumer', async () => {
    const queue = await open();
    const [first, second] = [heldHandler(), heldHandler()];
    const consumer = queue.consume('plan', 1, first.handler);
    for (const id of ['a', 'b']) await queue.add('plan', id);
    await expect.poll(() => first.started, SOON).toEqual(['a']);

    const stopping = consumer.stop();
    expect(await Promise.race([stopping, sleep(50, 'waiting')])).toBe('waiting');
    first.finish('a');
    await stopping;
    queue.consume('plan', 1, second.handler);

    await expect.poll(() => [first.started, second.started], SOON).toEqual([['a'], ['b']]);
  });

  it('is ready, and closes only when its handlers have ended', async () => {
    const queue = await open();
    const plans = heldHandler();
    await queue.check();
    queue.consume('plan', 2, plans.handler);
    await queue.add('plan', 'a');
    await expect.poll(() => plans.started, SOON).toEqual(['a']);

    expect(await Promise.race([queue.close(), sleep(50, 'waiting')])).toBe('waiting');
    plans.finish('a');
    await queue.close();
  });
});

describe('Bull', () => {
  const clients = async () =>
    String(await redis.command('CLIENT', 'LIST'))
      .trim()
      .split('\n');

  async function relayed() {
    const url = new URL(redis.url);
    const relay = await startRelay(Number(url.port));
    onTestFinished(relay.cutOff);
    url.port = String(relay.port);
    return { relay, url: url.href };
  }

  it('keeps nothing of finished runs, and no connection once closed', async () => {
    const queue = await openBull();
    const seen: string[] = [];
    for (let round = 0; round < 20; round++) await queue.add('plan', 'a');
    expect(await redis.command('LLEN', 'planlock:plan:wait')).toBe(1);

    queue.consume('plan', 1, async (id) => void seen.push(id));
    await expect.poll(keys, SOON).toEqual(['planlock:plan:id']);
    await queue.close();

    expect(seen).toEqual(['a']);
    await expect(queue.add('apply', 'b')).rejects.toThrow(UnavailableError);
    await expect.poll(clients, SOON).toHaveLength(1);
  });

  it('works in its database as a user who may touch only the plan queue', async () => {
    const rights = ['~planlock:plan:*', '&planlock:plan:*', '+@all'];
    await redis.command('ACL', 'SETUSER', 'planner', 'on', '>p@ss', ...rights);
    const queue = await openBull({ url: `redis://planner:p%40ss@${new URL(redis.url).host}/3` });
    const plans = heldHandler();

    queue.consume('plan', 1, plans.handler);
    await queue.check();
    await queue.add('plan', 'a');

    await expect.poll(() => plans.started, SOON).toEqual(['a']);
    expect(await redis.command('INFO', 'keyspace')).toMatch(/^# Keyspace\s+db3:\S+\s*$/);
    expect(await redis.command('ACL', 'LOG')).toEqual([]);
  });

  it('names a wrong password as the cause, and shows it nowhere', async () => {
    const queue = await openBull({ url: `redis://:hunter2@${new URL(redis.url).host}` });

    const error = await queue.check().catch((fault) => fault);

    expect(error).toBeInstanceOf(UnavailableError);
    expect(logged).toEqual([expect.stringContaining('WRONGPASS')]);
    expect(inspect([error, logged])).not.toContain('hunter2');
  });

  it('opens and closes while Redis is down, says so once, and starts when it is back', async () => {
    await redis.crash();
    const [queue, other] = [await openBull(), await openBull()];
    const plans = heldHandler();
    queue.consume('plan', 1, plans.handler);

    await expect(queue.add('plan', 'a')).rejects.toThrow(UnavailableError);
    await expect(queue.check()).rejects.toThrow('ECONNREFUSED');
    expect(logged).toEqual([expect.stringContaining('Redis is unavailable')]);
    other.consume('apply', 1, plans.handler);
    await other.close();

    await redis.start();
    await expect.poll(offering(queue, 'a', plans.started), SOON).toEqual(['a']);
    expect(logged.at(-1)).toContain('Redis is back');
  });

  it.each([
    ['flushed', () => redis.flush()],
    ['restarted', () => redis.crash().then(redis.start)],
  ])('goes on consuming after Redis is %s under a running handler', async (_, fault) => {
    const queue = await openBull();
    const plans = heldHandler();
    queue.consume('plan', 2, plans.handler);
    await queue.add('plan', 'a');
    await expect.poll(() => plans.started, SOON).toEqual(['a']);

    await fault();
    await expect.poll(offering(queue, 'a', plans.started), SOON).toEqual(['a']);
    await expect.poll(offering(queue, 'b', plans.started), SOON).toEqual(['a', 'b']);

    plans.finish('a');
    await expect.poll(offering(queue, 'a', plans.started), SOON).toEqual(['a', 'b', 'a']);
  });

  it('delivers an id that an old snapshot shows as being handled', async () => {
    const queue = await openBull({ stalledMs: 1000 });
    const plans = heldHandler();
    queue.consume('plan', 1, plans.handler);
    await expect.poll(offering(queue, 'a', plans.started), SOON).toEqual(['a']);
    await redis.snapshot();
    plans.finish('a');
    await expect.poll(keys, SOON).toEqual(['planlock:plan:id']);

    await redis.restoreSnapshot();

    await expect.poll(offering(queue, 'a', plans.started), SOON).toEqual(['a', 'a']);
  });

  it('leaves an id with a live worker beyond the stall time, and even after a flush', async () => {
    const [one, two] = [await openBull({ stalledMs: 1000 }), await openBull()];
    const plans = heldHandler();
    one.consume('plan', 1, plans.handler);
    await expect.poll(offering(two, 'a', plans.started), SOON).toEqual(['a']);
    two.consume('plan', 1, plans.handler);
    await redis.flush();
    await expect.poll(keys, SOON).toContain('planlock:plan:run-a:lock');

    await sleep(1500);
    await two.add('plan', 'a');
    await two.add('plan', 'b');

    await expect.poll(() => plans.started, SOON).toEqual(['a', 'b']);
  });

  it('passes on the ids of a worker that has fallen silent, and sweeps up the rest', async () => {
    const { relay, url } = await relayed();
    const silent = await openBull({ url, stalledMs: 500 });
    const live = await openBull({ stalledMs: 500 });
    const [first, second] = [heldHandler(), heldHandler()];
    silent.consume('plan', 5, first.handler);
    for (const id of ['a', 'claimed']) await live.add('plan', id);
    await expect.poll(() => first.started, SOON).toEqual(['a', 'claimed']);

    relay.blackHole();
    await live.add('plan', 'b');
    live.consume('plan', 5, second.handler);

    await expect.poll(offering(live, 'a', second.started), SOON).toEqual(['b', 'a']);
    await expect.poll(keys, SOON).not.toContain('planlock:plan:run-claimed');
    await relay.reconnect();
  });

  it('is not blocked by a job key that is in no list, or a lock that never ends', async () => {
    const queue = await openBull();
    const plans = heldHandler();
    await redis.command('HSET', 'planlock:plan:run-a', 'processedOn', 1);
    await redis.command('SET', 'planlock:plan:run-a:lock', 'gone');
    queue.consume('plan', 1, plans.handler);

    await queue.add('plan', 'a');

    await expect.poll(() => plans.started, SOON).toEqual(['a']);
  });

  it('drops malformed messages with one line of log, and keeps nothing of them', async () => {
    const queue = await openBull({ stalledMs: 500 });
    const seen: string[] = [];
    const messages = {
      'run-1': '{broken',
      'run-2': 'null',
      'run-3': '{"runId":3}',
      'run-4': '{"runId":"other"}',
      'run-5': '{"runId":"5","phase":"apply"}',
      'run-../6': '{"runId":"../6"}',
    };
    for (const [id, data] of Object.entries(messages)) {
      await redis.command('HSET', `planlock:plan:${id}`, 'data', data);
    }
    await redis.command('LPUSH', 'planlock:plan:wait', ...Object.keys(messages), 'no-such-job');
    await queue.add('plan', 'a');

    queue.consume('plan', 1, async (id) => void seen.push(id));

    await expect.poll(keys, SOON).toEqual(['planlock:plan:id']);
    expect(seen).toEqual(['a']);
    expect(logged).toEqual([expect.stringContaining('Dropped a queue message')]);
  });
});
