import { code } from '#core/comment/markdown';
import type { Pull } from '#forge/forge';

/** What a caller of Atlantis's API takes the pull to be. */
export interface NamedHead {
  ref: string;
  baseBranch: string | null;
}

/** Why that is not the pull as it is, in Markdown, or null. */
export function findHeadMismatch(
  pull: Pick<Pull, 'number' | 'origin' | 'headSha' | 'headBranch' | 'baseBranch'>,
  { ref, baseBranch }: NamedHead,
): string | null {
  const { number, headSha, headBranch } = pull;
  if (baseBranch !== null && baseBranch !== pull.baseBranch) {
    return `#${number} goes into ${code(pull.baseBranch)}, not ${code(baseBranch)}. Correct \`base_branch\`, or leave it out.`;
  }
  if (ref.toLowerCase() === headSha) return null;
  // Anyone may move such a head, so only a commit says which code the caller vouches for.
  if (pull.origin !== 'branch') {
    return `#${number} is not from a branch of this repository, so \`Ref\` must be the full id of its head, now ${code(headSha)}. Read its changes first.`;
  }
  const pullRefs = [`refs/pull/${number}/head`, `refs/merge-requests/${number}/head`];
  if ([headBranch, `refs/heads/${headBranch}`, ...pullRefs].includes(ref)) return null;
  return `\`Ref\` must be the head of #${number}: ${code(headBranch)} or ${code(headSha)}, not ${code(ref)}.`;
}
