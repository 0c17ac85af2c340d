import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, messageOf, UserError } from '#core/errors';

/**
 * A second process would wipe the first one's workspaces, and take its applies for lost.
 * SQLite's file lock is used
 * because the system frees it when its process dies, however that happens.
 */
export async function lockDataDir(dataDir: string): Promise<{ release: () => void }> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new UserError(
      `Cannot create ${dataDir} (${messageOf(error)}). Give a --data-dir that this user can write.`,
    );
  });
  let connection: Sqlite.Database | undefined;
  try {
    connection = new Sqlite(join(dataDir, 'server.lock'), { timeout: 0 });
    connection.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    connection?.close();
    if (codeOf(error) !== 'SQLITE_BUSY') {
      throw new UserError(
        `Cannot write in ${dataDir} (${messageOf(error)}). Give it to this user, or choose another --data-dir.`,
      );
    }
    throw new UserError(
      `Another Planlock server is using ${dataDir}, or a worker is. Stop it, or give this one its own --data-dir.`,
    );
  }
  return { release: () => void connection.close() };
}
