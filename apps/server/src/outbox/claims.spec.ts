import 'reflect-metadata';
import { expect, it, onTestFinished } from 'vitest';
import { loadStorageSettings } from '#config/load-settings';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { openStorage } from '../storage.js';
import { claimDue, keepClaimed, tendClaims } from './claims.js';
import { Outbox } from './outbox.js';

it("keeps a busy server's claims while any delivery goes on, and fences it once it is silent", async () => {
  const settings = await loadStorageSettings({ 'data-dir': scratchDir() }, {});
  const { database } = await openStorage(settings, 'server', 0);
  onTestFinished(() => database.close());
  let now = 0;
  const [busy, idle] = ['busy', 'idle'].map((nodeId) => ({
    nodeId,
    now: () => now,
    settings: { leaseTimeoutMs: 60_000 },
  }));
  const [message] = await database.transaction(async (tx) => {
    const outbox = new Outbox(database, { wake() {} }, busy);
    for (const number of [1, 2]) await outbox.sync(tx, { repoId: 'host/acme/infra', number });
    return claimDue(tx, 8, busy);
  });
  const deliverOn = () => database.transaction((tx) => keepClaimed(tx, message, busy));
  const takeOver = () =>
    database.transaction(async (tx) => {
      await tendClaims(tx, { held: [], judgeSilence: true }, idle);
      return claimDue(tx, 8, idle);
    });

  now = 50_000;
  await deliverOn();
  now = 110_000;
  expect(await takeOver()).toEqual([]);
  now = 110_001;
  expect(await takeOver()).toHaveLength(2);
  await expect(deliverOn()).rejects.toThrow('Another server has taken this message over');
});
