import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { UNIMPLEMENTED_FLAGS } from './flags/unimplemented-flags.js';

const page = readFileSync(new URL('../../../docs/migration.md', import.meta.url), 'utf8');
const flagsIn = (text) => Array.from(text.matchAll(/`--([\w-]+)`/g), ([, name]) => name).toSorted();

it('lists exactly the flags that are warned of, and those that are refused', () => {
  const [, section] = page.split('\n## Flags without effect\n');
  const [warned, refused] = section.split('These stop the server').map(flagsIn);
  const names = [...UNIMPLEMENTED_FLAGS.keys()].toSorted();
  const isWarnedOf = (name) => UNIMPLEMENTED_FLAGS.get(name).meaningless !== undefined;
  expect(warned).toEqual(names.filter(isWarnedOf));
  expect(refused).toEqual(names.filter((name) => !isWarnedOf(name)));
});
