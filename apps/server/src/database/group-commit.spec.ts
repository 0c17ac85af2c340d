import 'reflect-metadata';
import { expect, it, onTestFinished, vi } from 'vitest';
import { loadStorageSettings } from '#config/load-settings';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { KnownRepository } from '../repositories/known-repository.entity.js';
import { openStorage } from '../storage.js';
import { GroupCommit } from './group-commit.js';

async function open() {
  const settings = await loadStorageSettings({ 'data-dir': scratchDir() }, {});
  const { database } = await openStorage(settings, 'server', 0);
  onTestFinished(() => database.close());
  const stored = async () =>
    (await database.read((tx) => tx.find(KnownRepository))).map(({ id }) => id).toSorted();
  return { database, commits: new GroupCommit(database), stored };
}

const store = (id) => (tx) => tx.insert(KnownRepository, { id });

it('stores what waits together in one transaction, and what comes later in the next', async () => {
  const { database, commits, stored } = await open();
  const transaction = vi.spyOn(database, 'transaction');

  await Promise.all(['a', 'b', 'c'].map((id) => commits.add(store(id))));
  await commits.add(store('d'));

  expect(transaction).toHaveBeenCalledTimes(2);
  expect(await stored()).toEqual(['a', 'b', 'c', 'd']);
});

it('fails only the work that is at fault, and keeps nothing of it', async () => {
  const { commits, stored } = await open();
  const faulty = async (tx) => {
    await store('b')(tx);
    throw new Error('Faulty');
  };

  const ends = await Promise.allSettled(
    [store('a'), faulty, store('c')].map((w) => commits.add(w)),
  );

  expect(ends.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(await stored()).toEqual(['a', 'c']);
});

it('fails all that waits in an outage, and goes on after it', async () => {
  const { database, commits, stored } = await open();
  vi.spyOn(database, 'transaction').mockImplementationOnce(async () => {
    await Promise.resolve();
    throw new Error('Down');
  });

  const ends = await Promise.allSettled(['a', 'b'].map((id) => commits.add(store(id))));
  await commits.add(store('c'));

  expect(ends.map(({ reason }) => reason.message)).toEqual(['Down', 'Down']);
  expect(await stored()).toEqual(['c']);
});

it('lets other work of the process in between transactions that wait in line', async () => {
  const { database } = await open();
  const order = [];

  await Promise.all([
    database.transaction(async () => setImmediate(() => order.push('a request'))),
    database.transaction(async () => order.push('the next transaction')),
  ]);

  expect(order).toEqual(['a request', 'the next transaction']);
});
