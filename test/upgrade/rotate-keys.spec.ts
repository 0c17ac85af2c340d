import 'reflect-metadata';
import { randomBytes } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, it } from 'vitest';
import { AuditLog } from '#server/audit/audit-log';
import { Accounts } from '#server/auth/accounts';
import { offlineServices } from '#server/backup/offline-services';
import { KeyRotation } from '#server/master-keys/key-rotation';
import { bundleOf } from '#server/plans/plan-rules';
import { rotateKeys } from '#server/rotate-keys';
import { logOf } from '#server/runs/run-artifacts';
import { keyFileOf, openStorage, withStorage } from '#server/storage';
import { Vault } from '#server/vault/vault';
import { filesHolding } from '../support/e2e/search-files.js';
import { contentsOf } from './contents.js';
import { releasedDataDir } from './releases.js';

const OPTIONS = { newKey: false, revokeSigningKeys: false, waitMs: 0, say: () => {} };
const newKey = () => randomBytes(32).toString('base64');
const keysOf = (settings) => readFileSync(keyFileOf(settings), 'utf8').trim().split('\n');
const setKeys = (settings, ...keys) => writeFileSync(keyFileOf(settings), keys.join('\n'));

function sql({ dataDir }, statement) {
  const database = new Sqlite(join(dataDir, 'planlock.db'));
  database.exec(statement);
  database.close();
}

const inVault = (settings, work) =>
  withStorage(settings, 'owner', async (storage) => {
    const vault = (await offlineServices(storage)).get(Vault);
    return storage.database.transaction((tx) => work(tx, vault));
  });

const secretsOf = (settings) =>
  withStorage(settings, 'owner', async ({ installation }) => [
    installation.keyedDigest('a plan'),
    installation.auditKey.export({ format: 'jwk' }),
  ]);

it("brings a release's data under a new key, after which the old one can go", async () => {
  const settings = releasedDataDir();
  await expect(rotateKeys(settings, OPTIONS)).rejects.toThrow('Start the servers of this release');
  const secrets = await secretsOf(settings);
  const logs = ['shown-log', 'partial-log', 'live-log', 'rescued-state'].map((kind) => ({
    id: `${kind}-7`,
    context: `${kind}:7`,
  }));
  await inVault(settings, async (tx, vault) => {
    for (const sealed of logs) await vault.createKey(tx, sealed);
    const identity = { via: 'forge', host: 'forge.test', id: 1 };
    await new Accounts(vault, { now: Date.now }).signIn(tx, identity, { accessToken: 'a' });
  });
  sql(settings, 'UPDATE data_keys SET context = NULL');
  const before = (await contentsOf(settings)).records.DataKey;
  const [old] = keysOf(settings);

  const result = await rotateKeys(settings, OPTIONS);

  expect(result).toMatchObject({ rewrapped: before.length + 2, failed: 0 });
  expect(keysOf(settings)).toEqual([expect.any(String), old]);
  expect(statSync(keyFileOf(settings)).mode & 0o777).toBe(0o600);
  expect(before.flatMap(({ wrapped }) => filesHolding(wrapped, settings.dataDir))).toEqual([]);
  setKeys(settings, keysOf(settings)[0]);
  const { records, events, open, appliedValue } = await contentsOf(settings);
  expect(await secretsOf(settings)).toEqual(secrets);
  expect(await appliedValue()).toBe('one');
  expect(String(await open(logOf(records.Run[0].id)))).toContain('terraform_data.value');
  const waiting = records.Plan.find(({ number }) => number === 2);
  expect((await open(bundleOf(waiting))).length).toBeGreaterThan(1000);
  expect(events.slice(-2).map(({ action, outcome }) => `${action} ${outcome}`)).toEqual([
    'key.rotate switched',
    'key.rotate ok',
  ]);
});

it('finishes a rotation that was cut off, and needs both keys until then', async () => {
  const settings = releasedDataDir();
  await inVault(settings, async (tx, vault) => {
    for (let n = 0; n < 150; n++) await vault.createKey(tx, { id: `new-${n}`, context: `${n}` });
  });
  const count = (await contentsOf(settings)).records.DataKey.length;
  const keys = [newKey(), ...keysOf(settings)];
  setKeys(settings, ...keys);
  await withStorage(settings, 'owner', async (storage) => {
    const { database, ring } = storage;
    const audit = (await offlineServices(storage)).get(AuditLog);
    const rotation = new KeyRotation(database, ring, null, audit, { now: Date.now });
    await database.transaction((tx) => rotation.switchTo(tx, ring.newestId()));
    const stop = new AbortController();
    const work = rotation.rewrapAll({ keyId: ring.newestId() }, stop.signal);
    stop.abort();
    await expect(work).rejects.toThrow('aborted');
  });
  setKeys(settings, keys[0]);
  await expect(openStorage(settings, 'server', 0)).rejects.toThrow('Put that key back');
  setKeys(settings, ...keys);
  sql(settings, "UPDATE data_keys SET wrapped = 'damaged' WHERE id = 'new-99'");

  const result = await rotateKeys(settings, OPTIONS);

  expect(result).toMatchObject({ rewrapped: count - 100 - 1 + 2, failed: 1, examples: ['new-99'] });
  expect(keysOf(settings)).toEqual(keys);
});

it("writes into an operator's key file only when told to", async () => {
  const released = releasedDataDir();
  await secretsOf(released);
  const settings = { ...released, encryptionKeyFile: join(released.dataDir, 'mounted') };
  setKeys(settings, '# a note', ...keysOf(released));

  expect(await rotateKeys(settings, OPTIONS)).toMatchObject({ rewrapped: 0 });
  expect(keysOf(settings)).toHaveLength(2);
  await rotateKeys(settings, { ...OPTIONS, newKey: true });
  expect(keysOf(settings).slice(1)).toEqual(['# a note', ...keysOf(released)]);
});

it('refuses the wrong key before it migrates or rotates anything', async () => {
  const settings = releasedDataDir();
  const [right, wrong] = [keysOf(settings)[0], newKey()];
  const stored = () => readFileSync(join(settings.dataDir, 'planlock.db'));
  const before = stored();
  setKeys(settings, wrong);
  const message = /encryption\.key: This data was sealed under master key \w{16}, which is not in/;

  await expect(openStorage(settings, 'server', Date.now())).rejects.toThrow(message);
  await expect(rotateKeys(settings, OPTIONS)).rejects.toThrow(message);

  expect(stored().equals(before)).toBe(true);
  expect(keysOf(settings)).toEqual([wrong]);
  setKeys(settings, right);
  expect(await (await contentsOf(settings)).appliedValue()).toBe('one');
});
