import { randomUUID } from 'node:crypto';
import type { Repository } from './repository.js';

/**
 * A ref under `refs/kept/<sha>/` says that the commit is here with all that it needs, protects it
 * from pruning, and makes later fetches incremental. Its last part is random, so that neither a
 * rival nor the lock file of a killed process is ever in its way.
 */
const KEPT = 'refs/kept';

/** Keeps those of `shas` that are complete in the repository, and returns the rest. */
export async function keepCommits(repository: Repository, shas: string[]): Promise<string[]> {
  const patterns = shas.map((sha) => `${KEPT}/${sha}/`);
  const kept = await repository.lines(['for-each-ref', '--format=%(objectname)', ...patterns]);
  const missing: string[] = [];
  for (const sha of shas) {
    if (kept.includes(sha)) continue;
    if (await isCompleteCommit(repository, sha)) {
      await repository.run(['update-ref', `${KEPT}/${sha}/${randomUUID()}`, sha]);
    } else {
      missing.push(sha);
    }
  }
  return missing;
}

/** A fetch that was killed can leave a commit without its files. */
async function isCompleteCommit(repository: Repository, sha: string): Promise<boolean> {
  const answers = [0, 128];
  const type = await repository.run(['cat-file', '-t', sha], { answers });
  if (type.stdout.toString().trim() !== 'commit') return false;
  const walk = ['rev-list', '--objects', '--count', sha, '--not', '--all'];
  return (await repository.run(walk, { answers })).exitCode === 0;
}
