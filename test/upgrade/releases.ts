import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { extract } from 'tar';
import type { StorageSettings } from '#config/settings';
import { scratchDir } from '../support/scratch-dir.js';

const DIR = fileURLToPath(new URL('releases', import.meta.url));
const SUFFIX = '.tar.gz';

export const RELEASES = readdirSync(DIR).map((name) => name.slice(0, -SUFFIX.length));

export const fixtureOf = (commit: string) => join(DIR, commit + SUFFIX);

export function settingsOf(dataDir: string, more: Partial<StorageSettings> = {}): StorageSettings {
  const artifacts = { kind: 'directory', dir: join(dataDir, 'artifacts') } as const;
  return { dataDir, encryptionKeyFile: null, databaseUrl: null, artifacts, ...more };
}

/**
 * A data dir as that release left it. Pull 1 applied `app`, with managed state, and was merged.
 * Pull 2 is open, and has its lock and an approved plan.
 */
export function releasedDataDir(commit = '75ffc83'): StorageSettings {
  const dataDir = scratchDir();
  extract({ file: fixtureOf(commit), cwd: dataDir, sync: true });
  return settingsOf(dataDir);
}
