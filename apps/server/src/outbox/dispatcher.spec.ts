import 'reflect-metadata';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { loadStorageSettings } from '#config/load-settings';
import { UnavailableError } from '#core/errors';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { openStorage } from '../storage.js';
import { Dispatcher } from './dispatcher.js';
import { TOPICS } from './messages.js';
import { OutboxMessage } from './outbox-message.entity.js';
import { Outbox } from './outbox.js';

const pull = (number) => ({ repoId: 'host/acme/infra', number });

async function startOutbox() {
  const settings = await loadStorageSettings({ 'data-dir': scratchDir() }, {});
  const { database } = await openStorage(settings, 'server', 0);
  const world = { now: 0, delivered: [], failures: new Map() };
  const runtime = {
    logger: pino({ level: 'silent' }),
    now: () => world.now,
    nodeId: 'one',
    settings: { leaseTimeoutMs: 60_000 },
  };
  const dispatcher = new Dispatcher(database, runtime);
  const outbox = new Outbox(database, dispatcher, runtime);
  for (const topic of Object.keys(TOPICS)) {
    dispatcher.handle(topic, async ({ notice }, { isRetry }) => {
      const name = notice?.markdown ?? topic;
      if (world.failures.has(name)) throw world.failures.get(name);
      world.delivered.push(isRetry ? `${name} again` : name);
    });
  }
  await dispatcher.start();
  onTestFinished(() => dispatcher.stop().then(() => database.close()));
  const say = (tx, number, markdown) => outbox.notify(tx, pull(number), { kind: 'text', markdown });
  const pass = (ms) => {
    world.now += ms;
    return dispatcher.settled();
  };
  return { world, database, dispatcher, outbox, say, pass };
}

describe('the outbox', () => {
  it('delivers one message at a time during a flood of webhooks, and loses none', async () => {
    const { world, database, dispatcher, say, pass } = await startOutbox();
    vi.spyOn(dispatcher.flood, 'isOn', 'get').mockReturnValue(true);
    await database.transaction(async (tx) => {
      for (const number of [1, 2, 3]) await say(tx, number, `to ${number}`);
    });
    const transaction = database.transaction.bind(database);
    const claims = [];
    vi.spyOn(database, 'transaction').mockImplementation(async (work) => {
      const result = await transaction(work);
      if (Array.isArray(result) && result.length > 0) claims.push(result.length);
      return result;
    });

    await pass(0);

    expect(claims).toEqual([1, 1, 1]);
    expect(world.delivered).toEqual(['to 1', 'to 2', 'to 3']);
  });

  it("waits out a rate limit in order, holding up neither other pulls nor the pull's own work", async () => {
    const { world, database, outbox, say, pass } = await startOutbox();
    world.failures.set('first', new UnavailableError('Slow down', 30_000));
    await database.transaction(async (tx) => {
      await say(tx, 1, 'first');
      await say(tx, 1, 'second');
      await outbox.sync(tx, pull(1));
      await say(tx, 2, 'elsewhere');
    });
    await pass(0);
    world.failures.clear();

    await pass(29_999);
    expect(world.delivered.toSorted()).toEqual(['elsewhere', 'pull.sync']);
    await pass(1);
    expect(world.delivered.slice(2)).toEqual(['first again', 'second']);
  });

  it('lets later messages pass one that is always refused, and still delivers it once it can', async () => {
    const { world, database, say, pass } = await startOutbox();
    world.failures.set('first', new Error('Forbidden'));
    await database.transaction(async (tx) => {
      await say(tx, 1, 'first');
      await say(tx, 1, 'second');
    });

    for (let attempt = 0; attempt < 8; attempt++) await pass(60_000);
    expect(world.delivered).toEqual(['second']);
    world.failures.clear();
    await pass(15 * 60_000);
    expect(world.delivered).toEqual(['second', 'first again']);
  });

  it('gives another server time to renew its claims after an outage, then takes them over', async () => {
    const { world, database, say, pass } = await startOutbox();
    await database.transaction(async (tx) => {
      await say(tx, 1, 'theirs');
      const claim = { attempts: 1, claimed: true, claimedBy: 'two', claimedUntil: 60_000 };
      await tx.update(OutboxMessage, { claimed: false }, claim);
    });
    await pass(0);

    await pass(90_000);
    await pass(29_999);
    expect(world.delivered).toEqual([]);
    await pass(1);
    expect(world.delivered).toEqual(['theirs again']);
  });

  it('sends nothing of a transaction that rolls back, and one sync for many', async () => {
    const { world, database, outbox, say, pass } = await startOutbox();
    const rolledBack = database.transaction(async (tx) => {
      await say(tx, 1, 'never');
      throw new Error('rolled back');
    });
    await expect(rolledBack).rejects.toThrow('rolled back');
    await database.transaction(async (tx) => {
      for (let n = 0; n < 5; n++) await outbox.sync(tx, pull(1));
    });

    await pass(0);

    expect(world.delivered).toEqual(['pull.sync']);
  });
});
