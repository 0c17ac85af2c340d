import { link, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { UserError } from '#core/errors';
import { syncDirectory, writeSynced } from '#seal/durable-file';

const OPENING = 'This installation has moved to ';
/** Less than one page of a database. */
const LONGEST_NOTE = 2048;

const keptCopyOf = (databaseFile: string) => `${databaseFile}.moved`;

/**
 * Puts a note in the place of the SQLite file, and keeps the file beside it. Releases that know of
 * no move refuse the note too, whereas they would make a missing file anew.
 */
export async function markMoved(databaseFile: string, target: string): Promise<void> {
  const draft = `${databaseFile}.note`;
  for (const leftover of [draft, keptCopyOf(databaseFile)]) await rm(leftover, { force: true });
  await writeSynced(draft, `${OPENING}${target}.\n`);
  await link(databaseFile, keptCopyOf(databaseFile));
  await rename(draft, databaseFile);
  await syncDirectory(dirname(databaseFile));
}

export function wayBack(databaseFile: string): string {
  return (
    `To go back, stop all servers on that database for good, and run \`mv ${keptCopyOf(databaseFile)} ${databaseFile}\`. ` +
    'If any has run on it, then also run `planlock restore --in-place` on this data dir.'
  );
}

/** With both copies in use, one plan could be applied twice. */
export async function refuseIfMoved(databaseFile: string): Promise<void> {
  // Closing any handle on a file drops this process's locks on it, so a database is left unopened.
  const stats = await stat(databaseFile).catch(() => null);
  if (!stats?.isFile() || stats.size === 0 || stats.size > LONGEST_NOTE) return;
  const note = await readFile(databaseFile, 'utf8');
  if (!note.startsWith(OPENING)) return;
  throw new UserError(
    `${dirname(databaseFile)}: ${note.trim()} Give that as --database-url, with its --artifact-store. ${wayBack(databaseFile)}`,
  );
}
