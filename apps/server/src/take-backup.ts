import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { open, rename, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { StorageSettings } from '#config/settings';
import { codeOf, messageOf, UserError } from '#core/errors';
import { syncDirectory } from '#seal/durable-file';
import { DATABASE, packArchive, type Member } from './backup/archive.js';
import { artifactsFor } from './backup/artifacts.js';
import { snapshot } from './backup/snapshot.js';
import { withWorkDir } from './backup/work-dir.js';
import { databaseFileIn, keyFileOf, withStorage } from './storage.js';

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

/** Writes nothing to the store, so its server may be running. */
export async function takeBackup(settings: StorageSettings, file: string): Promise<void> {
  if (settings.databaseUrl !== null) {
    throw new UserError(
      '`planlock backup` is for SQLite. Back up PostgreSQL with `pg_dump`, and copy the artifact store after it.',
    );
  }
  const dir = `${file}.${randomUUID()}.partial`;
  try {
    await refuseToOverwrite(file);
    await withWorkDir(dir, async () => {
      await rename(await writeArchive(settings, dir), file);
      await syncDirectory(dirname(file));
    });
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new UserError(
      `Cannot back up to ${file} (${messageOf(error)}). Name a file in a directory that exists and has room, and run this as the server's user.`,
    );
  }
}

/** A slip must not replace the key file or the database. */
async function refuseToOverwrite(file: string): Promise<void> {
  const stats = await stat(file).catch(() => null);
  if (!stats) return;
  if (stats.isFile()) {
    const handle = await open(file);
    const { buffer } = await handle.read(Buffer.alloc(2)).finally(() => handle.close());
    if (stats.size === 0 || buffer.equals(GZIP_MAGIC)) return;
  }
  throw new UserError(`${file} exists, and is not an earlier backup. Name another file.`);
}

async function writeArchive(settings: StorageSettings, dir: string): Promise<string> {
  const takenAt = new Date();
  const [copy, draft] = [databaseFileIn(dir), join(dir, 'archive')];
  await withStorage(settings, 'reader', () => snapshot(databaseFileIn(settings.dataDir), copy));
  const ofCopy = { ...settings, dataDir: dir, encryptionKeyFile: keyFileOf(settings) };
  await withStorage(ofCopy, 'reader', async ({ database, ring, store }) => {
    async function* members(): AsyncGenerator<Member> {
      yield { path: DATABASE, size: (await stat(copy)).size, content: createReadStream(copy) };
      yield* artifactsFor(database, store);
    }
    const output = createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true });
    await pipeline(packArchive(takenAt, members(), ring), createGzip(), output);
  });
  return draft;
}
