import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { readPolicySets } from './read-policy-sets.js';

const read = async (path) => (await readPolicySets({ sets: [{ name: 'a', path }] })).sets[0];
const rule = { path: 'a.rego', base64: btoa('package main') };

it('reads each file of a ConfigMap volume once, and a single file of it', async () => {
  const dir = scratchDir();
  mkdirSync(join(dir, '..2026_01_01/lib'), { recursive: true });
  writeFileSync(join(dir, '..2026_01_01/a.rego'), 'package main');
  writeFileSync(join(dir, '..2026_01_01/lib/a.rego'), 'package main');
  symlinkSync('..2026_01_01', join(dir, '..data'));
  for (const name of ['a.rego', 'lib']) symlinkSync(`..data/${name}`, join(dir, name));

  expect((await read(dir)).files).toEqual([rule, { ...rule, path: 'lib/a.rego' }]);
  expect((await read(join(dir, 'lib'))).files).toEqual([rule]);
  expect((await read(join(dir, 'a.rego'))).files).toEqual([rule]);
});

it.each([
  ['ENOENT', (dir) => symlinkSync('absent', join(dir, 'b.rego'))],
  ['ELOOP', (dir) => symlinkSync('.', join(dir, 'loop'))],
  ['larger than 8 MiB', (dir) => writeFileSync(join(dir, 'b'), Buffer.alloc(8 * 1024 ** 2))],
])('sends no part of a set that it cannot read whole: %s', async (cause, spoil) => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'a.rego'), 'package main');
  spoil(dir);

  expect(await read(dir)).toEqual({
    name: 'a',
    files: [],
    problem: expect.stringContaining(cause),
  });
});
