import 'reflect-metadata';
import { readdir, rename } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { StorageSettings } from '#config/settings';
import { UserError } from '#core/errors';
import type { ArtifactStore } from '#seal/artifact-store';
import { DirectoryStore } from '#seal/directory-store';
import { syncDirectory } from '#seal/durable-file';
import { loadKeyRing } from '#seal/key-ring';
import { SYSTEM } from './audit/audit-event.js';
import { Aftermath, type Voided } from './backup/aftermath.js';
import { ARTIFACTS, unpackArchive } from './backup/archive.js';
import { copyArtifacts, findLostStates } from './backup/artifacts.js';
import { offlineServices } from './backup/offline-services.js';
import { refuseOtherServers } from './backup/other-servers.js';
import { withWorkDir } from './backup/work-dir.js';
import { lockDataDir } from './database/data-dir-lock.js';
import { Freeze } from './freeze/freeze.js';
import {
  databaseFileIn,
  keyFileOf,
  openStore,
  withSqliteAlone,
  withStorage,
  type Storage,
} from './storage.js';
import { markStore, writeMarker } from './vault/store-marker.js';

const WORK_DIR = '.restore';

export interface Restored extends Voided {
  takenAt: string | null;
  /** The artifacts of managed state versions that the store lacks. */
  lostStates: string[];
}

/** The database takes its place last, already voided, so no server ever sees it as it was. */
export async function restoreBackup(settings: StorageSettings, file: string): Promise<Restored> {
  if (settings.databaseUrl !== null) {
    throw new UserError(
      'A backup file restores to SQLite. Leave --database-url out, and use `planlock move` afterwards. After `pg_restore`, run `planlock restore --in-place`.',
    );
  }
  const { dataDir } = settings;
  const encryptionKeyFile = keyFileOf(settings);
  const ring = await loadKeyRing(encryptionKeyFile, { create: false });
  const store = await openStore(settings.artifacts);
  const dir = join(dataDir, WORK_DIR);
  const { release } = await lockDataDir(dataDir);
  try {
    await refuseExistingData(settings, store, file);
    return await withWorkDir(dir, async () => {
      const { takenAt } = await unpackArchive(file, dir, ring);
      const unpacked = { kind: 'directory', dir: join(dir, ARTIFACTS) } as const;
      const staged = { ...settings, dataDir: dir, encryptionKeyFile, artifacts: unpacked };
      const restored = await withStorage(staged, 'owner', (storage) => settle(storage, takenAt));
      await fillEmptyStore(new DirectoryStore(unpacked.dir), store);
      await rename(databaseFileIn(dir), databaseFileIn(dataDir));
      await syncDirectory(dataDir);
      return restored;
    });
  } finally {
    release();
  }
}

/** For a database that was put back by other means. */
export function restoreInPlace(settings: StorageSettings): Promise<Restored> {
  return withSqliteAlone(settings, async () => {
    await withStorage(settings, 'reader', ({ database }) => refuseOtherServers(database));
    return withStorage(settings, 'owner', (storage) => settle(storage, null));
  });
}

/** False if applies were not frozen. */
export function liftFreeze(settings: StorageSettings): Promise<boolean> {
  return withSqliteAlone(settings, () =>
    withStorage(settings, 'reader', async (storage) => {
      const freeze = (await offlineServices(storage)).get(Freeze);
      return storage.database.transaction(async (tx) => {
        const wasFrozen = (await freeze.find(tx)) !== null;
        await freeze.set(tx, SYSTEM, { frozen: false, reason: '`planlock unfreeze` was run' });
        return wasFrozen;
      });
    }),
  );
}

async function settle(storage: Storage, takenAt: string | null): Promise<Restored> {
  const { database, store } = storage;
  const lostStates = await findLostStates(database, store);
  const aftermath = (await offlineServices(storage)).get(Aftermath);
  const voided = await database.transaction((tx) => aftermath.settle(tx, takenAt));
  // After the voiding, as a server refuses to start until the marker is there.
  await writeMarker(store, await markStore(database, store));
  return { ...voided, takenAt, lostStates };
}

async function refuseExistingData(settings: StorageSettings, store: ArtifactStore, file: string) {
  const { dataDir, artifacts } = settings;
  const harmless = [
    ...['server.lock', 'server.lock-journal', 'lost+found', WORK_DIR].map((name) =>
      join(dataDir, name),
    ),
    keyFileOf(settings),
    resolve(file),
    ...(artifacts.kind === 'directory' ? [artifacts.dir] : []),
  ];
  const found = (await readdir(dataDir)).filter((name) => !harmless.includes(join(dataDir, name)));
  if (found.length > 0) {
    throw new UserError(
      `${dataDir} is not empty: it holds ${found.join(', ')}. Move it aside, or give another --data-dir.`,
    );
  }
  const [artifact] = await store.list();
  if (artifact === undefined) return;
  throw new UserError(
    `The artifact store is not empty: it holds ${artifact}. Move its content aside, or give another --artifact-store.`,
  );
}

/** Leaves it empty after a failure, so that the restore can be run again. */
async function fillEmptyStore(from: ArtifactStore, to: ArtifactStore): Promise<void> {
  try {
    await copyArtifacts(from, to);
  } catch (error) {
    for (const id of await to.list()) await to.remove(id);
    throw error;
  }
}
