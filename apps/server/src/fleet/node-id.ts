import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** Kept in the data dir, so that a restarted server knows which runs and messages were its own. */
export async function loadNodeId(dataDir: string): Promise<string> {
  const file = join(dataDir, 'node-id');
  const kept = (await readFile(file, 'utf8').catch(() => '')).trim();
  if (kept !== '') return kept;
  const id = randomUUID();
  await writeFile(file, `${id}\n`);
  return id;
}
