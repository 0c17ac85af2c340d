import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { resolveInCheckout } from './resolve-in-checkout.js';

it.each([
  ['.', '.'],
  ['alias/new.tfvars', 'stacks/app/new.tfvars'],
  ['alias/../shared', 'stacks/shared'],
  ['/seen/alias', 'stacks/app'],
  ['/seen-not/alias', null],
  ['root/..', null],
  ['away', null],
  ['loop', null],
])('resolves %s to %s', async (path, expected) => {
  const onHost = scratchDir();
  mkdirSync(join(onHost, 'stacks/app'), { recursive: true });
  const links = { alias: 'stacks/app', root: '.', away: onHost, loop: 'loop' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(onHost, name));

  expect(await resolveInCheckout({ onHost, asRunSeesIt: '/seen' }, path)).toBe(expected);
});
