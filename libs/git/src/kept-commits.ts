import { randomUUID } from 'node:crypto';
import { readdir } from 'node:fs/promises';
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
export async function keepCommits(repository: Repository, shas: string[]): Promise<string[]> {
  const missing: string[] = [];
  for (const sha of await notPlainlyKept(repository, shas)) {
    if (await isCompleteCommit(repository, sha)) await keep(repository, sha);
    else missing.push(sha);
  }
  return missing;
}

/** For a commit that is known to be complete. */
export async function keep(repository: Repository, sha: string): Promise<void> {
  await repository.quietly(['update-ref', `${KEPT}/${sha}/${randomUUID()}`, sha]);
}

/** A fetch that was killed can leave a commit without its files. */
async function isCompleteCommit(repository: Repository, sha: string): Promise<boolean> {
  const answers = [0, 128];
  const type = await repository.run(['cat-file', '-t', sha], { answers });
  if (type.stdout.toString().trim() !== 'commit') return false;
  const walk = ['rev-list', '--objects', '--count', sha, '--not', '--all'];
  return (await repository.run(walk, { answers })).exitCode === 0;
}
