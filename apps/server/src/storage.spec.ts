import 'reflect-metadata';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { UserError } from '#core/errors';
import { reservePort } from '../../../test/support/services/daemon.js';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { startPostgres } from '../../../test/support/services/postgres.js';
import { Database } from './database/database.js';
import { migrate, openDataSource } from './database/open-database.js';
import { ENTITIES } from './entities.js';
import { KnownRepository } from './repositories/known-repository.entity.js';
import { openStorage } from './storage.js';

async function migrated(file = join(scratchDir(), 'planlock.db')) {
  const source = await openDataSource(file, ENTITIES);
  onTestFinished(() => (source.isInitialized ? source.destroy() : undefined));
  await migrate(source);
  return source;
}

describe('the database', () => {
  it('has, after its migrations, exactly the schema that the entities describe', async () => {
    const source = await migrated();

    const { upQueries } = await source.driver.createSchemaBuilder().log();

    expect(upQueries.map(({ query }) => query)).toEqual([]);
  });

  it('commits durably and wipes deleted rows, also when opened again', async () => {
    const file = join(scratchDir(), 'planlock.db');
    await (await migrated(file)).destroy();
    const source = await migrated(file);

    expect(await source.query('PRAGMA synchronous')).toEqual([{ synchronous: 2 }]);
    expect(await source.query('PRAGMA secure_delete')).toEqual([{ secure_delete: 1 }]);
  });

  it('refuses to open what a newer release has migrated', async () => {
    const file = join(scratchDir(), 'planlock.db');
    const source = await migrated(file);
    await source.query(`INSERT INTO migrations (timestamp, name) VALUES (9999999999999, 'Later')`);
    await source.destroy();

    await expect(openDataSource(file, ENTITIES)).rejects.toThrow('written by a newer Planlock');
  });

  it('keeps the writes of transactions that overlap with ones that roll back', async () => {
    const database = new Database(await migrated());
    const committed = [];

    await Promise.allSettled(
      Array.from({ length: 20 }, (_, n) =>
        database.transaction(async (tx) => {
          await tx.insert(KnownRepository, { id: `repo-${n}` });
          database.afterCommit(() => committed.push(`repo-${n}`));
          if (n % 2 === 1) throw new Error('rolled back');
        }),
      ),
    );

    const stored = await database.transaction((tx) => tx.find(KnownRepository));
    expect(committed).toHaveLength(10);
    expect(stored.map(({ id }) => id).toSorted()).toEqual(committed.toSorted());
  });

  it('refuses a nested transaction rather than waiting for itself', async () => {
    const database = new Database(await migrated());

    await expect(database.transaction(() => database.transaction(async () => 1))).rejects.toThrow(
      'cannot be nested',
    );
  });
});

describe('on PostgreSQL', () => {
  let postgres;

  beforeAll(async () => {
    postgres = await startPostgres();
  });

  afterAll(() => postgres?.stop());

  function settingsFor(databaseUrl) {
    const dataDir = scratchDir();
    const encryptionKeyFile = join(dataDir, 'key');
    writeFileSync(encryptionKeyFile, randomBytes(32).toString('base64'));
    const artifacts = { kind: 'directory', dir: dataDir };
    return { dataDir, encryptionKeyFile, databaseUrl, artifacts };
  }

  async function startedAtOnce(count) {
    const settings = settingsFor(await postgres.newDatabase());
    const servers = await Promise.all(
      Array.from({ length: count }, () => openStorage(settings, 'server', Date.now())),
    );
    for (const { database } of servers) onTestFinished(() => database.close());
    return servers;
  }

  it('the migrated schema is exactly what the entities describe', async () => {
    const source = await migrated({ url: await postgres.newDatabase() });

    const { upQueries } = await source.driver.createSchemaBuilder().log();

    expect(upQueries.map(({ query }) => query)).toEqual([]);
  });

  it('servers that migrate at once all start, as one installation', async () => {
    const servers = await startedAtOnce(4);

    expect(new Set(servers.map(({ installation }) => installation.keyedDigest(''))).size).toBe(1);
  });

  it('transactions of two servers never overlap, and each sees the one before', async () => {
    const servers = await startedAtOnce(2);
    const steps = [];

    await Promise.all(
      Array.from({ length: 12 }, (_, n) =>
        servers[n % 2].database.transaction(async (tx) => {
          const seen = await tx.count(KnownRepository);
          steps.push(`begin ${seen}`);
          await sleep(10);
          await tx.insert(KnownRepository, { id: `repo-${n}` });
          steps.push(`end ${seen}`);
        }),
      ),
    );

    expect(steps).toEqual(Array.from({ length: 12 }, (_, n) => [`begin ${n}`, `end ${n}`]).flat());
  });

  it.each([
    ['a wrong password', () => ({ password: 'not-the-password' }), 'the user and the password'],
    ['a missing database', () => ({ pathname: '/missing' }), 'Create the database'],
    ['a closed port', async () => ({ port: await reservePort() }), 'PostgreSQL is running'],
  ])('%s is explained, without the password', async (_name, change, remedy) => {
    const url = Object.assign(new URL(await postgres.newDatabase()), await change());

    const error = await openStorage(settingsFor(url.href), 'server', 0).catch((fault) => fault);

    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toContain(remedy);
    expect(error.stack).not.toContain(url.password);
  });
});
