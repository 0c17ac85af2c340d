import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { StorageSettings } from '#config/settings';
import { codeOf, messageOf, UserError } from '#core/errors';
import type { ArtifactStore } from '#seal/artifact-store';
import { DirectoryStore } from '#seal/directory-store';
import { loadKeyRing, type KeyRing } from '#seal/key-ring';
import { Database } from './database/database.js';
import { migrate, openDataSource } from './database/open-database.js';
import { ENTITIES } from './entities.js';
import { Installation } from './vault/installation.js';

export interface Storage {
  database: Database;
  ring: KeyRing;
  store: ArtifactStore;
  installation: Installation;
}

function keyFileOf({ dataDir, encryptionKeyFile }: StorageSettings): string {
  return encryptionKeyFile ?? join(dataDir, 'encryption.key');
}

/** Only the server, which holds the data dir's lock, may create or migrate anything. */
export async function openStorage(
  settings: StorageSettings,
  role: 'server' | 'reader',
  now: number,
): Promise<Storage> {
  const file = join(settings.dataDir, 'planlock.db');
  const isNew = await isMissing(file);
  if (isNew && role === 'reader') {
    throw new UserError(
      `${settings.dataDir} holds no Planlock data. Give the server's --data-dir.`,
    );
  }
  // A new key beside an old database would only hide that the real one is missing.
  const keyFile = keyFileOf(settings);
  const ring = await loadKeyRing(keyFile, {
    create: isNew && settings.encryptionKeyFile === null,
  });
  const source = await openDataSource(file, ENTITIES).catch((error: unknown) => {
    throw explainDatabaseFault(error, file);
  });
  const database = new Database(source);
  try {
    if (role === 'server') await migrate(source);
    const installation = await database.transaction((tx) => Installation.load(tx, ring, now));
    return {
      database,
      ring,
      installation,
      store: new DirectoryStore(join(settings.dataDir, 'artifacts')),
    };
  } catch (error) {
    await database.close();
    // Only the key ring has a remedy to offer here, and it does not know its file.
    if (error instanceof UserError) throw new UserError(`${keyFile}: ${error.message}`);
    throw explainDatabaseFault(error, file);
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

function explainDatabaseFault(error: unknown, file: string): unknown {
  const code = codeOf(error) ?? '';
  if (!/^SQLITE_(NOTADB|CORRUPT|CANTOPEN|READONLY|PERM|FULL|IOERR)/.test(code)) return error;
  const remedy = /NOTADB|CORRUPT/.test(code)
    ? 'Restore it from a backup.'
    : 'Check that this user can write it and its directory, and that the disk has room.';
  return new UserError(`${file}: cannot open the database (${messageOf(error)}). ${remedy}`);
}
