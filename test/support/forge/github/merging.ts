import { git } from '../git.js';
import { type Pull, tipOf } from './model.js';
import { isBlocked } from './requirements.js';

/** Null on a conflict. */
function mergedTree(pull: Pull): Promise<string | null> {
  const args = ['merge-tree', '--write-tree', `refs/heads/${pull.base}`, pull.headSha];
  return git(pull.repo.dir, args).catch((error) => {
    if (error.code === 1) return null;
    throw error;
  });
}

export async function mergeableState(pull: Pull): Promise<string> {
  if (pull.state !== 'open') return 'unknown';
  if (!(await mergedTree(pull))) return 'dirty';
  if (pull.draft) return 'draft';
  const statuses = pull.repo.statuses.get(pull.headSha) ?? new Map();
  if (isBlocked(pull)) return 'blocked';
  return [...statuses.values()].every(({ state }) => state === 'success') ? 'clean' : 'unstable';
}

export async function mergeIntoBase(pull: Pull, method: string, user: string): Promise<void> {
  const state = await mergeableState(pull);
  if (state !== 'clean' && state !== 'unstable') throw new Error(`Cannot merge: ${state}`);
  if (pull.repo.queues?.has(pull.base))
    throw new Error('Changes must be made through the merge queue');
  const base = tipOf(pull.repo, pull.base)!;
  const parents = method === 'merge' ? ['-p', base, '-p', pull.headSha] : ['-p', base];
  const args = [
    'commit-tree',
    (await mergedTree(pull))!,
    ...parents,
    '-m',
    `Merge #${pull.number}`,
  ];
  const sha = await git(pull.repo.dir, args, { user });
  await git(pull.repo.dir, ['update-ref', `refs/heads/${pull.base}`, sha, base]);
  pull.merge = { sha, base, user };
}
