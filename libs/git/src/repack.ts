import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from './repository.js';

const MOST_PACKS = 30;
/** In one of 256 directories, so about 2,000 in all. */
const MOST_LOOSE_OBJECTS = 8;

/** Runs have the other cores, and the memory. */
const MODESTLY = { 'pack.threads': '1', 'pack.windowMemory': '64m', 'pack.deltaCacheSize': '32m' };

/** Each fetch and merge leaves a pack or loose objects, and every later command pays for them. */
export async function isScattered({ gitDir }: Repository): Promise<boolean> {
  const namesIn = (dir: string) => readdir(join(gitDir, 'objects', dir)).catch(() => []);
  const [packs, loose] = await Promise.all([namesIn('pack'), namesIn('17')]);
  return (
    packs.filter((name) => name.endsWith('.pack')).length > MOST_PACKS ||
    loose.filter((name) => !name.startsWith('tmp_')).length > MOST_LOOSE_OBJECTS
  );
}

/**
 * Joins loose objects and small packs. A geometric repack does not ask what is reachable, so it
 * drops nothing, and a git that misses an object meanwhile looks for new packs.
 */
export async function repack(repository: Repository): Promise<void> {
  await repository.quietly(['repack', '--geometric=2', '-d', '-n', '-q'], { config: MODESTLY });
}
