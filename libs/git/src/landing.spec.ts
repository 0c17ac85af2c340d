import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createOrigin } from '../../../test/support/git-origin.js';
import { Mirror } from './mirror.js';

/** A pull of three commits, the last of which edits the first's line, and a base that has moved twice. */
function diverged() {
  const origin = createOrigin();
  const fork = origin.commit({ a: '0' });
  origin.commit({ a: '1' });
  origin.commit({ b: '1' });
  const headSha = origin.commit({ a: '2' });
  origin.commit({ c: '1' }, fork);
  const base = origin.commit({ d: '1' });
  const mirror = new Mirror(join(origin.root, 'mirror'));
  const tipBefore = async (mergedSha: string, earlierBaseSha: string | null = null) => {
    origin.git('branch', 'pull', headSha, '--force');
    await mirror.fetch(origin.remote, [mergedSha, headSha]);
    return mirror.tipBefore({ mergedSha, headSha, earlierBaseSha });
  };
  return { ...origin, fork, headSha, base, mirror, tipBefore };
}

describe('the tip before a merge', () => {
  it.each([
    { how: 'a merge commit', merge: ({ git, headSha }) => git('merge', '--no-edit', headSha) },
    {
      how: 'a squash',
      merge: ({ git, headSha, commit }) => [git('merge', '--squash', headSha), commit({})],
    },
    {
      how: 'a rebase',
      merge: ({ git, fork, headSha }) => git('cherry-pick', `${fork}..${headSha}`),
    },
  ])('is found beneath $how', async ({ merge }) => {
    const repo = diverged();
    merge(repo);

    expect(await repo.tipBefore(repo.git('rev-parse', 'HEAD'))).toBe(repo.base);
  });

  it('is taken from the forge after a fast-forward, and is never guessed', async () => {
    const { tipBefore, headSha, fork } = diverged();

    expect(await tipBefore(headSha, fork)).toBe(fork);
    expect(await tipBefore(headSha)).toBeNull();
    expect(await tipBefore(headSha, headSha)).toBeNull();
  });
});

it('leads from a commit to the tip, unless the branch has lost that commit', async () => {
  const { mirror, remote, git, base, headSha } = diverged();
  git('branch', 'pull', headSha);
  await mirror.fetch(remote, [base, headSha]);
  const earlier = git('rev-parse', `${base}^`);

  expect(await mirror.lineFrom(earlier, base)).toEqual([earlier, base]);
  expect(await mirror.lineFrom(base, base)).toEqual([base]);
  expect(await mirror.lineFrom(headSha, base)).toEqual([]);
});
