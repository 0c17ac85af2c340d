import { UserError } from '#core/errors';
import type { QueueCommit } from '#forge/merge-queues';
import { CommitMissingError, type Mirror } from '#git/mirror';
import type { Repository } from '../repositories/repositories.js';

/** What the base would be once a queue's commit is merged. */
export interface Landing {
  /** It descends from the base's tip, unless the two conflict. */
  sha: string;
  /** It has the files of the base and of the queued heads, and nothing else. */
  isExpected: boolean;
}

/** False if the forge no longer has one of them. */
export async function fetchCommits({ forge, mirror, name }: Repository, shas: string[]) {
  try {
    await mirror.fetch(await forge.gitRemote(name), shas);
    return true;
  } catch (error) {
    if (error instanceof CommitMissingError) return false;
    throw error;
  }
}

export async function contains(mirror: Mirror, sha: string, ancestor: string): Promise<boolean> {
  return (await mirror.mergeBase(sha, ancestor).catch(whenUnrelated)) === ancestor;
}

/**
 * A forge may squash or rebase, and may merge a pull ahead as another commit than it queued. So the
 * commit is matched with the heads by its files, never by its parents.
 */
export async function findLanding(
  mirror: Mirror,
  commit: QueueCommit,
  { baseSha, onto, heads }: { baseSha: string; onto: string; heads: string[] },
): Promise<Landing> {
  let expected: string | null = onto;
  for (const head of heads) expected &&= await mergeOrNull(mirror, expected, head);
  if (expected && (await mirror.diff(expected, commit.sha)).length === 0)
    return { sha: expected, isExpected: true };
  return { sha: (await mergeOrNull(mirror, baseSha, commit.sha)) ?? commit.sha, isExpected: false };
}

async function mergeOrNull(mirror: Mirror, base: string, head: string): Promise<string | null> {
  const merge = await mirror.merge(base, head).catch(whenUnrelated);
  return merge && 'sha' in merge ? merge.sha : null;
}

function whenUnrelated(error: unknown): null {
  if (error instanceof UserError) return null;
  throw error;
}
