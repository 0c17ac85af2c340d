import 'reflect-metadata';
import { expect, it, onTestFinished } from 'vitest';
import { loadStorageSettings } from '#config/load-settings';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { Outbox } from '../outbox/outbox.js';
import { openStorage } from '../storage.js';
import { readRecords } from './read-records.js';

it("counts no message that is late on purpose in the outbox's lag", async () => {
  const settings = await loadStorageSettings({ 'data-dir': scratchDir() }, {});
  const { database } = await openStorage(settings, 'server', 0);
  onTestFinished(() => database.close());
  let now = 0;
  const outbox = new Outbox(database, { wake() {} }, { now: () => now });
  const pull = { repoId: 'host/acme/infra', number: 1 };

  const readings = await database.transaction(async (tx) => {
    await outbox.syncLater(tx, pull, 60_000);
    await outbox.refreshStatusesLater(tx, pull, 60_000);
    await outbox.checkQueueLater(tx, { repoId: pull.repoId, branch: 'main' }, 60_000);
    now = 20_000;
    await outbox.sync(tx, pull);
    return readRecords(tx, { now: 23_000, leaseTimeoutMs: 60_000 });
  });

  expect(readings.filter(({ name }) => name.startsWith('outbox_'))).toEqual([
    { name: 'outbox_messages', value: 1 },
    { name: 'outbox_lag_seconds', value: 3 },
  ]);
});
