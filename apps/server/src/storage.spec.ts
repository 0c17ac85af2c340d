import 'reflect-metadata';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { Database } from './database/database.js';
import { migrate, openDataSource } from './database/open-database.js';
import { ENTITIES } from './entities.js';
import { KnownRepository } from './repositories/known-repository.entity.js';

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
