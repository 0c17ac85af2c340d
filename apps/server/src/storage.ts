import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { StorageSettings } from '#config/settings';
import { UserError } from '#core/errors';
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
  const isNew = !existsSync(file);
  if (isNew && role === 'reader') {
    throw new UserError(
      `${settings.dataDir} holds no Planlock data. Give the server's --data-dir.`,
    );
  }
  // A new key beside an old database would only hide that the real one is missing.
  const ring = await loadKeyRing(keyFileOf(settings), {
    create: isNew && settings.encryptionKeyFile === null,
  });
  const source = await openDataSource(file, ENTITIES);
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
    throw error;
  }
}
