import { lstatSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { newSealKey } from './cipher.js';
import { addKeyToFile } from './key-file.js';
import { loadKeyRing } from './key-ring.js';

async function newRing() {
  const file = join(scratchDir(), 'key');
  return { file, ring: await loadKeyRing(file, { create: true }) };
}

it('follows its file, and still opens data when the file breaks or loses a key', async () => {
  const { file, ring } = await newRing();
  const [first] = ring.ids();
  const key = newSealKey('a plan');
  const wrapped = ring.wrap(key);
  symlinkSync(file, `${file}-link`);

  await addKeyToFile(`${file}-link`);
  await ring.reload();
  expect(lstatSync(`${file}-link`).isSymbolicLink()).toBe(true);
  expect(ring.ids()).toEqual([ring.newestId(), first]);

  writeFileSync(file, readFileSync(file, 'utf8').split('\n')[0]);
  await ring.reload();
  writeFileSync(file, 'half a k');
  await expect(ring.reload()).rejects.toThrow('not a key');
  expect(ring.ids()).toEqual([ring.newestId()]);
  expect(ring.unwrap(wrapped, key.context)).toEqual(key);
});

it('adds no key while another is being added', async () => {
  const { file } = await newRing();
  const before = readFileSync(file, 'utf8');
  writeFileSync(`${file}.new`, 'under way');

  await expect(addKeyToFile(file)).rejects.toThrow('If no other rotation is under way');

  expect(readFileSync(file, 'utf8')).toBe(before);
  expect(readFileSync(`${file}.new`, 'utf8')).toBe('under way');
});
