import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { ArtifactLocation, StorageSettings } from '#config/settings';
import { codeOf, messageOf, UserError } from '#core/errors';
import type { ArtifactStore } from '#seal/artifact-store';
import { DirectoryStore } from '#seal/directory-store';
import { loadKeyRing, type KeyRing } from '#seal/key-ring';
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

export function databaseOf({ dataDir, databaseUrl }: StorageSettings): DatabaseLocation {
  return databaseUrl ? { url: databaseUrl } : join(dataDir, 'planlock.db');
}

export async function openStore(location: ArtifactLocation): Promise<ArtifactStore> {
  if (location.kind === 'directory') return new DirectoryStore(location.dir);
  // The SDK takes time and memory that one machine need not spend.
  const { S3Store } = await import('#seal/s3-store');
  return new S3Store(location);
}

/** Only a server, which holds its data dir's lock, may create or migrate anything. */
export async function openStorage(
  settings: StorageSettings,
  role: 'server' | 'reader',
  now: number,
): Promise<Storage> {
  const location = databaseOf(settings);
  const isNewFile = typeof location === 'string' && (await isMissing(location));
  if (isNewFile && role === 'reader') {
    throw new UserError(
      `${settings.dataDir} holds no Planlock data. Give the server's --data-dir.`,
    );
  }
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
    if (role === 'server') await migrate(source);
    else if ((await executedMigrations(source)).length === 0) {
      throw new UserError(
        `${describeLocation(location)} holds no Planlock data. Give the server's --database-url.`,
      );
    }
    const installation = await database
      .transaction((tx) => Installation.load(tx, ring, now))
      .catch((error: unknown) => {
        // The key ring has a remedy to offer, but does not know its file.
        throw error instanceof UserError ? new UserError(`${keyFile}: ${error.message}`) : error;
      });
    return { database, ring, installation, store: await openStore(settings.artifacts) };
  } catch (error) {
    await database.close();
    throw explainDatabaseFault(error, location);
  }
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
