import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from './repository.js';

/**
 * A ref under `refs/kept/<sha>/` says that the commit is here with all that it needs, protects it
 * from pruning, and makes later fetches incremental. Its last part is random, so that neither a
 * rival nor the lock file of a killed process is ever in its way.
 */
const KEPT = 'refs/kept';

/** Those of `shas` that have no loose ref, which is the quick way to ask. They may still be here. */
export async function notPlainlyKept(repository: Repository, shas: string[]): Promise<string[]> {
  const doubtful: string[] = [];
  for (const sha of shas) {
    const names = await readdir(join(repository.gitDir, KEPT, sha)).catch(() => []);
    if (names.every((name) => name.endsWith('.lock'))) doubtful.push(sha);
  }
  return doubtful;
}

/** Keeps those of `shas` that are complete in the repository, and returns the rest. */
export function keepCommits(repository: Repository, shas: string[]): Promise<string[]> {
  return keepIf(repository, shas, (sha) => isComplete(repository, sha));
}

/** The same after a fetch that succeeded, by which git has found them complete. */
export function keepFetched(repository: Repository, shas: string[]): Promise<string[]> {
  return keepIf(repository, shas, () => true);
}

/** For a commit that is known to be complete. Written as git would, without starting it. */
export async function keep(repository: Repository, sha: string): Promise<void> {
  const dir = join(repository.gitDir, KEPT, sha);
  const ref = join(dir, randomUUID());
  await mkdir(dir, { recursive: true });
  const file = await open(`${ref}.lock`, 'wx');
  try {
    await file.writeFile(`${sha}\n`);
    await file.sync();
  } finally {
    await file.close();
  }
  await rename(`${ref}.lock`, ref);
}

async function keepIf(
  repository: Repository,
  shas: string[],
  isFit: (sha: string) => boolean | Promise<boolean>,
): Promise<string[]> {
  const doubtful = await notPlainlyKept(repository, shas);
  const types = await typesOf(repository, doubtful);
  const missing: string[] = [];
  for (const [index, sha] of doubtful.entries()) {
    if (types[index] === 'commit' && (await isFit(sha))) await keep(repository, sha);
    else missing.push(sha);
  }
  return missing;
}

/** A line for each. */
async function typesOf(repository: Repository, shas: string[]): Promise<string[]> {
  if (shas.length === 0) return [];
  const input = `${shas.join('\n')}\n`;
  const lines = await repository.quietly(['cat-file', '--batch-check=%(objecttype)'], { input });
  return lines.split('\n');
}

/** A fetch that was killed can leave a commit without its files. */
async function isComplete(repository: Repository, sha: string): Promise<boolean> {
  const walk = ['rev-list', '--objects', '--count', sha, '--not', '--all'];
  return (await repository.run(walk, { answers: [0, 128] })).exitCode === 0;
}
