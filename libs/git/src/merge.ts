import { GitError } from './git-command.js';
import { nulFields } from './nul-fields.js';
import type { Repository } from './repository.js';

/** Null if the histories are unrelated. */
export async function findMergeBase(
  repository: Repository,
  a: string,
  b: string,
): Promise<string | null> {
  const { exitCode, stdout } = await repository.run(['merge-base', a, b], { answers: [0, 1] });
  return exitCode === 0 ? stdout.toString().trim() : null;
}

export async function mergeTrees(
  repository: Repository,
  baseSha: string,
  headSha: string,
): Promise<{ tree: string } | { conflicts: string[] }> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages'];
  const { exitCode, stdout, stderr } = await repository.run([...args, baseSha, headSha], {
    answers: [0, 1],
  });
  const [tree, ...conflicts] = nulFields(stdout);
  // Git also exits with 1 when it cannot start.
  if (tree === undefined) throw new GitError(args, exitCode, stderr);
  return exitCode === 0 ? { tree } : { conflicts };
}

/** In git's own notation. */
export async function latestDate(repository: Repository, shas: string[]): Promise<string> {
  const lines = await repository.lines(['rev-list', '--no-walk', '--timestamp', ...shas]);
  return `@${Math.max(...lines.map((line) => Number.parseInt(line, 10)))} +0000`;
}

/** With its parents' latest date, everything in it follows from them: the same merge has the same id. */
export async function commitMerge(
  repository: Repository,
  { tree, baseSha, headSha, date }: Record<'tree' | 'baseSha' | 'headSha' | 'date', string>,
): Promise<string> {
  const identity = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'Planlock'],
      [`GIT_${role}_EMAIL`, 'planlock@localhost'],
      [`GIT_${role}_DATE`, date],
    ]),
  );
  const message = `Merge ${headSha} into ${baseSha}`;
  return repository.text(
    ['commit-tree', '-p', baseSha, '-p', headSha, '-m', message, tree],
    identity,
  );
}
