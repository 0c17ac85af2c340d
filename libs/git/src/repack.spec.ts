import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { createOrigin, gitIn } from '../../../test/support/git-origin.js';
import { checkoutFrom } from './checkout.js';
import { Mirror } from './mirror.js';
import { repack } from './repack.js';
import { Repository } from './repository.js';

const objectsOf = (dir) => gitIn(dir, ['cat-file', '--batch-check', '--batch-all-objects']);
const packsOf = (dir) =>
  readdirSync(join(dir, 'objects/pack')).filter((name) => name.endsWith('.pack'));

async function mirrored() {
  const origin = createOrigin();
  const dir = join(origin.root, 'mirror.git');
  const mirror = new Mirror(dir);
  const sha = origin.commit({ a: 'first' });
  await mirror.fetch(origin.remote, [sha]);
  const addLoose = (input) => gitIn(dir, ['hash-object', '-w', '--stdin'], input);
  const addPack = (input) =>
    gitIn(dir, ['pack-objects', '-q', join(dir, 'objects/pack/pack')], `${addLoose(input)}\n`);
  return { origin, dir, mirror, sha, addLoose, addPack };
}

it('drops nothing, not even what no ref names or a killed fetch left incomplete', async () => {
  const { origin, dir, mirror, sha, addLoose, addPack } = await mirrored();
  for (const text of ['one', 'two', 'three']) addPack(text);
  addLoose('four');
  const treeless = origin.git('cat-file', 'commit', origin.commit({ a: 'second' }));
  gitIn(dir, ['hash-object', '-w', '-t', 'commit', '--stdin'], `${treeless}\n`);
  rmSync(join(dir, 'refs/kept', sha), { recursive: true });
  const before = objectsOf(dir);
  const checkout = join(origin.root, 'checkout');

  await Promise.all([repack(new Repository(dir)), checkoutFrom(mirror.objectsDir, sha, checkout)]);

  expect(objectsOf(dir)).toBe(before);
  expect(packsOf(dir)).toHaveLength(1);
  expect(gitIn(dir, ['count-objects'])).toMatch(/^0 objects/);
  expect(gitIn(checkout, ['show', 'HEAD:a'])).toBe('first');
});

it('follows a fetch into a mirror that has many packs', async () => {
  const { origin, dir, mirror, addPack } = await mirrored();
  for (let index = 0; index < 31; index++) addPack(`${index}`);

  await mirror.fetch(origin.remote, [origin.commit({ a: 'second' })]);

  await vi.waitFor(() => expect(packsOf(dir)).toHaveLength(1), { timeout: 60_000 });
});
