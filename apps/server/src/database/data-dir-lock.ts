import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, UserError } from '#core/errors';

/**
 * A second server would take the first one's running applies for lost. SQLite's file lock is used
 * because the system frees it when its process dies, however that happens.
 */
export function lockDataDir(dataDir: string): { release: () => void } {
  const connection = new Sqlite(join(dataDir, 'server.lock'), { timeout: 0 });
  try {
    connection.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    connection.close();
    if (codeOf(error) !== 'SQLITE_BUSY') throw error;
    throw new UserError(
      `Another Planlock server is using ${dataDir}. Stop it, or give this one its own --data-dir.`,
    );
  }
  return { release: () => void connection.close() };
}
