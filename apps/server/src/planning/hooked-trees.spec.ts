import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Mirror } from '#git/mirror';
import { createOrigin } from '../../../../test/support/git-origin.js';
import { HookedTrees } from './hooked-trees.js';

const file = (path, text) => ({ path, kind: 'file', base64: btoa(text) });
const GENERATED = [
  { path: 'old', kind: 'deleted', base64: '' },
  file('app/rewritten.tf', 'by the hook'),
  file('app/same.tf', 'same'),
];

/** The hooks ran on the first base, which has since had `change`. */
async function afterBaseMoved(change) {
  const origin = createOrigin();
  const first = origin.commit({ 'old/a': 'a', 'app/rewritten.tf': 'one', 'app/same.tf': 'same' });
  const baseSha = origin.commit(change);
  const mirror = new Mirror(join(origin.dir, '.git'));
  const forge = { gitRemote: () => null };
  const latest = { status: 'succeeded', verdicts: [], filesId: 'id', baseSha: first, occasion: {} };
  const state: any = {
    hasHooks: { plan: true },
    runs: [latest],
    latest,
    baseSha,
    isCurrent: false,
  };
  const view: any = { repository: { mirror, forge }, pull: { origin: 'branch' } };
  const files: any = { read: () => GENERATED };
  const runtime: any = { settings: { checkoutStrategy: 'merge' } };
  const trees: any = await new HookedTrees(files, runtime).of(view, state);
  return { trees, baseSha, mirror };
}

it('lets the last generated files stand in on a base that left them alone', async () => {
  const { trees, baseSha, mirror } = await afterBaseMoved({ 'app/new.tf': 'from the base' });
  const tree = await trees.at(baseSha);
  const contents = await tree.read(['old/a', 'app/new.tf', 'app/rewritten.tf']);
  expect([...contents.values()].map(String)).toEqual(['from the base', 'by the hook']);
  expect(tree.entries.has('old/a')).toBe(false);
  const committed = await mirror.tree(baseSha);
  expect(tree.entries.get('app/same.tf')).toEqual(committed.entries.get('app/same.tf'));
});

it.each(['app/rewritten.tf', 'old/b'])(
  'waits for the hooks where they would hide a change to %s',
  async (path) => {
    const { trees } = await afterBaseMoved({ [path]: 'two' });
    expect(trees).toEqual({ kind: 'hooks-pending', needsWriter: false });
  },
);
