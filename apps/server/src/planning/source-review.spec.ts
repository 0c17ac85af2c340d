import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { Mirror } from '#git/mirror';
import { createOrigin } from '../../../../test/support/git-origin.js';
import { SourceReview } from './source-review.js';

const table = (name, guarded) =>
  `resource "db" "${name}" {\n lifecycle {\n prevent_destroy = ${guarded}\n }\n}\n`;

it('tells only what the pull itself changes, whether the merge or the head is planned', async () => {
  const origin = createOrigin();
  const start = origin.commit({ 'app/a.tf': table('a', true), 'net/a.tf': '' });
  const baseSha = origin.commit({ 'app/later.tf': table('later', true) });
  const headSha = origin.commit({ 'app/a.tf': table('a', false) }, start);
  const mirror = new Mirror(join(origin.root, 'mirror'));
  await mirror.fetch(origin.remote, [baseSha, headSha]);
  const merge = await mirror.merge(baseSha, headSha);
  const readTree = vi.spyOn(mirror, 'tree');
  const review = new SourceReview({ find: () => ({ mirror }) });
  const plan = { repoId: 'forge/acme/infra', baseSha, dir: 'app', engine: null };

  const [ofMerge, ofNet, ofHead] = await Promise.all([
    review.of({ ...plan, commitSha: merge.sha }),
    review.of({ ...plan, commitSha: merge.sha, dir: 'net' }),
    review.of({ ...plan, commitSha: headSha }),
  ]);

  expect(ofMerge.unprotected).toEqual([{ address: 'db.a', stillDeclared: true }]);
  expect(ofHead).toEqual(ofMerge);
  expect(ofNet.unprotected).toEqual([]);
  expect(readTree).toHaveBeenCalledTimes(4);
  expect(await review.of({ ...plan, commitSha: headSha, baseSha: null })).toBeNull();
});
