import { codeOf, messageOf, UnavailableError, UserError } from '#core/errors';
import { describeLocation, type DatabaseLocation } from './open-database.js';
import { isOutage } from './postgres.js';

function sqliteRemedy(code: string): string | null {
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(code)) return 'Restore it from a backup.';
  return /^SQLITE_(CANTOPEN|READONLY|PERM|FULL|IOERR)/.test(code)
    ? 'Check that this user can write it and its directory, and that the disk has room.'
    : null;
}

function postgresRemedy(code: string, error: unknown): string {
  if (code.startsWith('28')) return 'Check the user and the password in --database-url.';
  if (code === '3D000') return 'Create the database, or correct its name in --database-url.';
  if (code === '42501') return 'Make this user the owner of the database.';
  if (code === '42P07') return 'Give Planlock a database of its own.';
  return isOutage(error) || error instanceof UnavailableError
    ? 'Check that PostgreSQL is running, and the host and port in --database-url.'
    : 'Check --database-url, and its `sslmode`.';
}

/** What went wrong as the database was opened, with the remedy if there is one. */
export function explainDatabaseFault(error: unknown, location: DatabaseLocation): unknown {
  if (error instanceof UserError) return error;
  const code = codeOf(error) ?? '';
  const remedy = typeof location === 'string' ? sqliteRemedy(code) : postgresRemedy(code, error);
  if (remedy === null) return error;
  return new UserError(
    `${describeLocation(location)}: cannot open the database (${messageOf(error) || code}). ${remedy}`,
  );
}
