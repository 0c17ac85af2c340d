import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { SYSTEM } from '#server/audit/audit-event';
import { AuditLog } from '#server/audit/audit-log';
import { lockDataDir } from '#server/database/data-dir-lock';
import { moveToPostgres } from '#server/move-to-postgres';
import { bundleOf } from '#server/plans/plan-rules';
import { restoreInPlace } from '#server/restore-backup';
import { openStorage, withStorage } from '#server/storage';
import { checkStore, markStore } from '#server/vault/store-marker';
import { scratchDir } from '../support/scratch-dir.js';
import { query, startPostgres } from '../support/services/postgres.js';
import { contentsOf } from './contents.js';
import { releasedDataDir } from './releases.js';

let postgres;

beforeAll(async () => {
  postgres = await startPostgres();
});

afterAll(() => postgres?.stop());

async function prepared() {
  const source = releasedDataDir();
  const target = {
    ...source,
    databaseUrl: await postgres.newDatabase(),
    encryptionKeyFile: join(source.dataDir, 'encryption.key'),
    artifacts: { kind: 'directory', dir: join(scratchDir(), 'store') },
  };
  return { source, target, file: join(source.dataDir, 'planlock.db') };
}

function edit(file, sql) {
  new Sqlite(file).exec(sql).close();
}

it('keeps every record, over many batches, and the audit chain goes on', async () => {
  const { source, target } = await prepared();
  await withStorage(source, 'owner', async ({ database, installation, store }) => {
    await markStore(database, store);
    const audit = new AuditLog(database, installation, { now: Date.now });
    await database.transaction(async (tx) => {
      await audit.record(tx, { ...SYSTEM, action: 'server.start', outcome: 'ok', subject: {} });
      await tx.query(`
        WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
        INSERT INTO pushes (id, repoId, number, sha, user) SELECT i, 'repo', i, 'sha', 'alice' FROM n`);
    });
  });
  const before = await contentsOf(source);

  await moveToPostgres(target);

  const { records, events, open, appliedValue } = await contentsOf(target);
  for (const [name, rows] of Object.entries(before.records)) {
    const added = name.startsWith('Audit') ? records[name].splice(rows.length) : [];
    expect(added.length).toBeLessThanOrEqual(1);
    expect(new Set(records[name].map((row) => JSON.stringify(row)))).toEqual(
      new Set(rows.map((row) => JSON.stringify(row))),
    );
  }
  expect(events.at(-1).action).toBe('store.move');
  expect(await appliedValue()).toBe('one');
  const saved = bundleOf(records.Plan.find(({ number }) => number === 2));
  expect((await open(saved)).equals(await before.open(saved))).toBe(true);
  const push = `INSERT INTO pushes ("repoId", number, sha, "user") VALUES ('r', 1, 's', 'u') RETURNING id`;
  expect(await query(target.databaseUrl, push)).toEqual([{ id: 5001 }]);
});

it("moves a release's data, which stays whole but cannot be served or moved again", async () => {
  const { source, target, file } = await prepared();
  edit(file, `UPDATE proposals SET title = 'a' || char(0) || 'b'`);
  const before = readFileSync(file);

  await moveToPostgres(target);

  const { records } = await contentsOf(target);
  expect(records.Proposal[0].title).toBe('a\uFFFDb');
  await withStorage(target, 'reader', ({ store }) => checkStore(store, records.StoreMarker[0].id));
  const refusal = await openStorage(source, 'server', Date.now()).catch(({ message }) => message);
  expect(refusal).toContain(`mv ${file}.moved ${file}`);
  expect(refusal).not.toContain(new URL(target.databaseUrl).password);
  const elsewhere = { ...target, databaseUrl: await postgres.newDatabase() };
  await expect(moveToPostgres(elsewhere)).rejects.toThrow('has moved to');
  renameSync(`${file}.moved`, file);
  expect(readFileSync(file).equals(before)).toBe(true);
  expect(await (await contentsOf(source)).appliedValue()).toBe('one');
});

it('moves nothing if the audit log is damaged, and can be run again', async () => {
  const { target, file } = await prepared();
  edit(file, `UPDATE audit_events SET body = replace(body, '"bob"', '"eve"')`);

  await expect(moveToPostgres(target)).rejects.toThrow(/was edited[^]*Nothing was moved/);

  expect(await query(target.databaseUrl, 'SELECT * FROM installation')).toEqual([]);
  edit(file, `UPDATE audit_events SET body = replace(body, '"eve"', '"bob"')`);
  await moveToPostgres(target);
  expect(await (await contentsOf(target)).appliedValue()).toBe('one');
});

it('refuses a running server, and a database or a store that is in use', async () => {
  const { source, target } = await prepared();

  const { release } = await lockDataDir(source.dataDir);
  await expect(moveToPostgres(target)).rejects.toThrow('Another Planlock server');
  release();
  await expect(moveToPostgres({ ...target, artifacts: source.artifacts })).rejects.toThrow(
    '--artifact-store',
  );
  mkdirSync(target.artifacts.dir);
  writeFileSync(join(target.artifacts.dir, 'marker-other'), '');
  await expect(moveToPostgres(target)).rejects.toThrow('belongs to another');
  await (await openStorage(target, 'server', Date.now())).database.close();
  await expect(moveToPostgres(target)).rejects.toThrow('is not empty');
});

it('restores PostgreSQL in place, once no server is connected', async () => {
  const { target } = await prepared();
  await moveToPostgres(target);

  const server = await openStorage(target, 'server', Date.now());
  await expect(restoreInPlace(target)).rejects.toThrow('Stop all of them');
  await server.database.close();

  expect(await restoreInPlace(target)).toMatchObject({ plans: 1, approvals: 1, lostStates: [] });
  expect((await contentsOf(target)).records.FreezeRecord).toHaveLength(1);
});
