import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ApiToken, StoredSession } from '#server/auth/auth.entities';
import { ConsoleAction } from '#server/commands/console-action.entity';
import { lockDataDir } from '#server/database/data-dir-lock';
import { Plan } from '#server/plans/plan.entity';
import { liftFreeze, restoreBackup, restoreInPlace } from '#server/restore-backup';
import { openStorage, withStorage } from '#server/storage';
import { takeBackup } from '#server/take-backup';
import { checkStore, markStore } from '#server/vault/store-marker';
import { scratchDir } from '../support/scratch-dir.js';
import { contentsOf } from './contents.js';
import { releasedDataDir, settingsOf } from './releases.js';

async function backedUp(source = releasedDataDir()) {
  const file = join(scratchDir(), 'backup.tar.gz');
  await takeBackup(source, file);
  const encryptionKeyFile = join(source.dataDir, 'encryption.key');
  return { source, file, target: settingsOf(join(scratchDir(), 'data'), { encryptionKeyFile }) };
}

function removeArtifacts({ artifacts: { dir } }, prefix) {
  for (const id of readdirSync(dir)) if (id.startsWith(prefix)) rmSync(join(dir, id));
}

describe('a backup', () => {
  it('is one private file, without the master key or saved plans', async () => {
    const { source, file } = await backedUp();

    const tar = gunzipSync(readFileSync(file));
    const key = readFileSync(join(source.dataDir, 'encryption.key'), 'utf8').trim();
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readdirSync(dirname(file))).toEqual(['backup.tar.gz']);
    expect(tar.includes('artifacts/state-')).toBe(true);
    expect(tar.includes('artifacts/bundle-')).toBe(false);
    expect(tar.includes(key)).toBe(false);
  });

  it('does without a log that has been removed', async () => {
    const source = releasedDataDir();
    removeArtifacts(source, 'log-');
    const { file, target } = await backedUp(source);

    await restoreBackup(target, file);

    expect(await (await contentsOf(target)).appliedValue()).toBe('one');
  });

  it('fails without a state version, and leaves the earlier backup', async () => {
    const { source, file } = await backedUp();
    const earlier = readFileSync(file);
    removeArtifacts(source, 'state-');

    await expect(takeBackup(source, file)).rejects.toThrow('a version of a managed state');

    expect(readFileSync(file).equals(earlier)).toBe(true);
    expect(readdirSync(dirname(file))).toEqual(['backup.tar.gz']);
  });

  it('refuses PostgreSQL, a file that is no backup, and a missing directory', async () => {
    const source = releasedDataDir();
    const at = (name) => join(source.dataDir, name);
    const shared = { ...source, databaseUrl: 'postgres://127.0.0.1/unused' };

    await expect(takeBackup(shared, at('backup'))).rejects.toThrow('`pg_dump`');
    await expect(takeBackup(source, at('encryption.key'))).rejects.toThrow('not an earlier backup');
    await expect(takeBackup(source, at('no/backup'))).rejects.toThrow('a directory that exists');
  });
});

describe('a restore', () => {
  it('brings back state and history, and nothing that allows an apply or a sign-in', async () => {
    const source = releasedDataDir();
    // Still open, as a server's would be, so these are only in the write-ahead log.
    const { database } = await openStorage(source, 'server', Date.now());
    onTestFinished(() => database.close());
    await database.transaction(async (tx) => {
      const { id: planId, proposalId, repoId } = await tx.findOneByOrFail(Plan, { number: 2 });
      const times = { createdAt: Date.now(), expiresAt: Date.now() + 60_000 };
      await tx.update(Plan, planId, { voidedBy: 'expired' });
      await tx.insert(StoredSession, { digest: 'd', data: '{}', ...times });
      await tx.insert(ApiToken, {
        id: 't',
        digest: 'd',
        accountId: 'a',
        name: 'n',
        scopes: [],
        ...times,
      });
      await tx.insert(ConsoleAction, {
        id: 'c',
        planId,
        proposalId,
        repoId,
        number: 2,
        origin: { actor: 'alice', source: 'console' },
        command: { name: 'apply' },
        status: 'pending',
        ...times,
      });
    });
    const { file, target } = await backedUp(source);
    const before = await contentsOf(source);
    const startedAt = Date.now();

    const restored = await restoreBackup(target, file);

    const { records, events, appliedValue } = await contentsOf(target);
    expect(restored).toMatchObject({ plans: 1, approvals: 1, lostStates: [] });
    expect(await appliedValue()).toBe('one');
    expect(records).toMatchObject({
      StoredSession: [],
      ApiToken: [],
      Approval: [{ endedBy: 'apply' }],
      ConsoleAction: [{ status: 'answered' }],
      FreezeRecord: [{ reason: 'a backup was restored' }],
      ProjectLock: before.records.ProjectLock,
    });
    expect(records.Plan.find(({ number }) => number === 2).voidedBy).toBe('restored');
    expect(records.DataKey.filter(({ id }) => id.startsWith('bundle-'))).toEqual([]);
    expect(records.InstallationRecord[0].installedAt).toBeGreaterThanOrEqual(startedAt);
    expect(events.slice(0, -3)).toEqual(before.events);
    expect(events.slice(-3).map(({ action }) => action)).toEqual([
      'plan.void',
      'store.restore',
      'freeze.set',
    ]);

    expect([await liftFreeze(target), await liftFreeze(target)]).toEqual([true, false]);
    expect((await contentsOf(target)).events.at(-1).action).toBe('freeze.lift');
  });

  it('refuses a damaged or foreign archive, and leaves nothing behind', async () => {
    const { file, target } = await backedUp();
    const whole = readFileSync(file);
    const tar = gunzipSync(whole);
    const artifactAt = tar.indexOf('artifacts/state-');
    const replaced = (from, to) =>
      gzipSync(Buffer.from(tar.toString('latin1').replaceAll(from, to), 'latin1'));
    const withMember = (fields) => {
      const block = Buffer.alloc(512);
      new Header({ type: 'File', size: 0, mode: 0o600, ...fields }).encode(block);
      return gzipSync(
        Buffer.concat([tar.subarray(0, artifactAt), block, tar.subarray(artifactAt)]),
      );
    };
    const cases = [
      [whole.subarray(0, whole.length / 2), 'cut short'],
      [whole.subarray(0, -1), 'cut short'],
      [gzipSync(tar.subarray(0, artifactAt)), 'ends before its seal'],
      [gzipSync(tar.subarray(0, artifactAt + 600)), 'cut short'],
      [Buffer.from('Not an archive.'), 'not a Planlock backup'],
      [replaced('"bob"', '"eve"'), 'does not match its seal'],
      [withMember({ path: 'artifacts/added' }), 'does not match its seal'],
      [replaced('{"version":1,"takenAt"', '{"version":2,"takenAt"'), 'from a newer Planlock'],
      [withMember({ path: 'artifacts/../../../outside' }), 'does not belong'],
      [withMember({ path: join(dirname(target.dataDir), 'outside') }), 'does not belong'],
      [
        withMember({ path: 'artifacts/a', type: 'SymbolicLink', linkpath: '..' }),
        'does not belong',
      ],
      [withMember({ path: 'planlock.db' }), 'does not belong'],
    ];

    for (const [bytes, message] of cases) {
      writeFileSync(file, bytes);
      await expect(restoreBackup(target, file)).rejects.toThrow(message);
      expect(readdirSync(dirname(target.dataDir), { recursive: true })).toEqual([
        'data',
        'data/server.lock',
      ]);
    }
    writeFileSync(file, whole);
    expect(await restoreBackup(target, file)).toMatchObject({ plans: 1 });
  });

  it('refuses the wrong key, and makes no new one', async () => {
    const { file, target } = await backedUp();
    const encryptionKeyFile = join(scratchDir(), 'key');

    await expect(restoreBackup({ ...target, encryptionKeyFile: null }, file)).rejects.toThrow(
      'key file does not exist',
    );
    writeFileSync(encryptionKeyFile, randomBytes(32).toString('base64'));
    await expect(restoreBackup({ ...target, encryptionKeyFile }, file)).rejects.toThrow(
      'not in the key ring',
    );
    expect(existsSync(join(target.dataDir, 'planlock.db'))).toBe(false);
  });

  it('never goes over existing data, or past a server', async () => {
    const { source, file, target } = await backedUp();

    await expect(restoreBackup(source, file)).rejects.toThrow('holds planlock.db');
    await expect(restoreBackup({ ...target, artifacts: source.artifacts }, file)).rejects.toThrow(
      'store is not empty',
    );
    for (const { dataDir } of [source, target])
      onTestFinished((await lockDataDir(dataDir)).release);
    await expect(restoreBackup(target, file)).rejects.toThrow('Another Planlock server');
    await expect(restoreInPlace(source)).rejects.toThrow('Another Planlock server');
  });

  it('in place, marks a new store and names the states that it lacks', async () => {
    const source = releasedDataDir();
    const marker = await withStorage(source, 'owner', ({ database, store }) =>
      markStore(database, store),
    );
    rmSync(source.artifacts.dir, { recursive: true });

    const { plans, lostStates } = await restoreInPlace(source);

    expect(plans).toBe(1);
    expect(lostStates).toContainEqual(expect.stringMatching(/^state-/));
    await withStorage(source, 'reader', ({ store }) => checkStore(store, marker));
  });
});
