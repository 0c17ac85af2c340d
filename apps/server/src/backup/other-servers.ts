import { UserError } from '#core/errors';
import type { Database } from '../database/database.js';

/** Call this before any work side by side, while this process has only one connection. */
export async function refuseOtherServers(database: Database): Promise<void> {
  if (!database.isShared) return;
  const others: unknown[] = await database.read((tx) =>
    tx.query(
      `SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
         AND application_name = current_setting('application_name') AND pid <> pg_backend_pid()`,
    ),
  );
  if (others.length === 0) return;
  throw new UserError('A Planlock server is connected to this database. Stop all of them first.');
}
