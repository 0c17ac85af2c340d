import { findMergeBase, mergeTrees } from './merge.js';
import type { Repository } from './repository.js';

export interface MergedPull {
  /** What the merge made the tip of the base branch. */
  mergedSha: string;
  headSha: string;
  /** A commit of the base from before the merge. Only a fast-forward needs it. */
  earlierBaseSha: string | null;
}

const MOST_REBASED = 250;

/** The tip that the base had just before a merge of any kind. Null if git cannot tell. */
export async function findTipBefore(
  repository: Repository,
  { mergedSha, headSha, earlierBaseSha }: MergedPull,
): Promise<string | null> {
  const [first, second] = await repository.lines(['rev-parse', `${mergedSha}^@`]);
  const fork = await findMergeBase(repository, mergedSha, headSha);
  if (first === undefined || fork === null) return null;
  const isMergeCommit =
    second !== undefined &&
    fork !== mergedSha &&
    (await findMergeBase(repository, first, headSha)) !== headSha;
  if (isMergeCommit) return first;
  if (fork !== mergedSha && fork !== headSha)
    return findBeneathCopies(repository, mergedSha, headSha, fork);
  // A fast-forward leaves no trace of where the pull's commits begin.
  const start = earlierBaseSha && (await findMergeBase(repository, earlierBaseSha, fork));
  return start === fork ? null : start;
}

/**
 * A squash adds one commit, and a rebase up to as many as the pull has. The earliest commit that the
 * head turns into the merged tree is the one: a later one has a part of the pull already.
 */
async function findBeneathCopies(
  repository: Repository,
  mergedSha: string,
  headSha: string,
  fork: string,
): Promise<string | null> {
  const own = await repository.lines(['rev-list', `${fork}..${headSha}`]);
  const most = `--max-count=${Math.min(own.length, MOST_REBASED)}`;
  const added = await repository.lines([
    'rev-list',
    '--first-parent',
    '--parents',
    most,
    `${fork}..${mergedSha}`,
  ]);
  const candidates = added.flatMap((line) => line.split(' ')[1] ?? []).toReversed();
  const tree = await repository.text(['rev-parse', '--verify', `${mergedSha}^{tree}`]);
  for (const candidate of candidates) {
    if ((await findMergeBase(repository, candidate, headSha)) === null) continue;
    const merged = await mergeTrees(repository, candidate, headSha);
    if ('tree' in merged && merged.tree === tree) return candidate;
  }
  // It was edited on the way. Too wide a diff plans too much, but misses nothing.
  return candidates[0] ?? null;
}
