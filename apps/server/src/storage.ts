import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { ArtifactLocation, StorageSettings } from '#config/settings';
import { codeOf, messageOf, UserError } from '#core/errors';
import type { ArtifactStore } from '#seal/artifact-store';
import { DirectoryStore } from '#seal/directory-store';
import { loadKeyRing, type KeyRing } from '#seal/key-ring';
import { refuseIfMoved } from './backup/moved-mark.js';
import { lockDataDir } from './database/data-dir-lock.js';
import { Database } from './database/database.js';
import { explainDatabaseFault } from './database/database-faults.js';
import {
  executedMigrations,
  migrate,
  openDataSource,
  describeLocation,
  type DatabaseLocation,
} from './database/open-database.js';
import { ENTITIES } from './entities.js';
import { Installation } from './vault/installation.js';

export interface Storage {
  database: Database;
  ring: KeyRing;
  store: ArtifactStore;
  installation: Installation;
}

export function keyFileOf({ dataDir, encryptionKeyFile }: StorageSettings): string {
  return encryptionKeyFile ?? join(dataDir, 'encryption.key');
}

export function databaseFileIn(dir: string): string {
  return join(dir, 'planlock.db');
}

export function databaseOf({ dataDir, databaseUrl }: StorageSettings): DatabaseLocation {
  return databaseUrl ? { url: databaseUrl } : databaseFileIn(dataDir);
}

export async function openStore(location: ArtifactLocation): Promise<ArtifactStore> {
  if (location.kind === 'directory') return new DirectoryStore(location.dir);
  // The SDK takes time and memory that one machine need not spend.
  const { S3Store } = await import('#seal/s3-store');
  return new S3Store(location);
}

/** A server creates and migrates. An owner, which has the data to itself, only migrates. */
type Role = 'server' | 'owner' | 'reader';

export async function openStorage(
  settings: StorageSettings,
  role: Role,
  now: number,
): Promise<Storage> {
  const location = databaseOf(settings);
  const isNewFile = typeof location === 'string' && (await isMissing(location));
  if (isNewFile && role !== 'server') throw noDataIn(settings.dataDir);
  if (typeof location === 'string') await refuseIfMoved(location);
  // A new key beside an old database would only hide that the real one is missing.
  const keyFile = keyFileOf(settings);
  const ring = await loadKeyRing(keyFile, {
    create: isNewFile && settings.encryptionKeyFile === null,
  });
  const source = await openDataSource(location, ENTITIES).catch((error: unknown) => {
    throw explainDatabaseFault(error, location);
  });
  const database = new Database(source);
  try {
    const isEmpty = (await executedMigrations(source)).length === 0;
    if (role !== 'server' && isEmpty) {
      throw new UserError(
        `${describeLocation(location)} holds no Planlock data. Give the server's --database-url.`,
      );
    }
    // The key ring has a remedy to offer, but does not know its file.
    const nameKeyFile = (error: unknown): never => {
      throw error instanceof UserError ? new UserError(`${keyFile}: ${error.message}`) : error;
    };
    // Before migrating: a start with the wrong key must leave the data fit for the release before.
    if (!isEmpty) await database.read((tx) => Installation.checkRing(tx, ring)).catch(nameKeyFile);
    if (role !== 'reader') await migrate(source);
    const installation = await database
      .transaction((tx) => Installation.load(tx, ring, now))
      .catch(nameKeyFile);
    return { database, ring, installation, store: await openStore(settings.artifacts) };
  } catch (error) {
    await database.close();
    throw explainDatabaseFault(error, location);
  }
}

export async function withStorage<T>(
  settings: StorageSettings,
  role: Exclude<Role, 'server'>,
  work: (storage: Storage) => Promise<T>,
): Promise<T> {
  const storage = await openStorage(settings, role, Date.now());
  try {
    return await work(storage);
  } finally {
    await storage.database.close();
  }
}

/** Keeps a server from the SQLite file meanwhile, as a second writer would fail its transactions. */
export async function withSqliteAlone<T>(
  { dataDir, databaseUrl }: StorageSettings,
  work: () => Promise<T>,
): Promise<T> {
  if (databaseUrl !== null) return work();
  if (await isMissing(databaseFileIn(dataDir))) throw noDataIn(dataDir);
  const { release } = await lockDataDir(dataDir);
  return work().finally(release);
}

function noDataIn(dataDir: string): UserError {
  return new UserError(`${dataDir} holds no Planlock data. Give the server's --data-dir.`);
}

async function isMissing(file: string): Promise<boolean> {
  try {
    await stat(file);
    return false;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return true;
    throw new UserError(
      `Cannot reach ${file} (${codeOf(error) ?? messageOf(error)}). Check --data-dir, and run this as the server's user.`,
    );
  }
}
