import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { expect, it } from 'vitest';
import { UserError } from '#core/errors';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { newSealKey, SealBrokenError } from './cipher.js';
import { loadKeyRing } from './key-ring.js';

const [OLD, NEW] = [1, 2].map(() => randomBytes(32).toString('base64'));
const key = newSealKey('plan 1');

function ringOf(text: string) {
  const file = join(scratchDir(), 'keys');
  writeFileSync(file, text);
  return loadKeyRing(file, { create: true });
}

it('makes one private key file, however many processes start at once', async () => {
  const file = join(scratchDir(), 'data', 'keys');

  const rings = await Promise.all([1, 2, 3, 4].map(() => loadKeyRing(file, { create: true })));

  const restarted = await loadKeyRing(file, { create: false });
  for (const ring of rings) expect(restarted.unwrap(ring.wrap(key), 'plan 1')).toEqual(key);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'utf8')).toMatch(/^\S{44}\n$/);
  expect(readdirSync(dirname(file))).toEqual(['keys']);
});

it('wraps with the newest key, and unwraps with any', async () => {
  const rotated = await ringOf(`# rotated\r\n${NEW}\r\n\r\n${OLD}\r\n`);

  expect(rotated.unwrap((await ringOf(OLD)).wrap(key), 'plan 1')).toEqual(key);
  expect((await ringOf(NEW)).unwrap(rotated.wrap(key), 'plan 1')).toEqual(key);
});

it('tells a lost master key from a key that is damaged or belongs to another', async () => {
  const [old, current] = [await ringOf(OLD), await ringOf(NEW)];
  const wrapped = old.wrap(key);

  expect(() => current.unwrap(wrapped, 'plan 1')).toThrow(UserError);
  expect(() => current.unwrap(wrapped, 'plan 1')).toThrow('not in the key ring');
  expect(() => old.unwrap(wrapped, 'plan 2')).toThrow(SealBrokenError);
  expect(() => old.unwrap(wrapped.slice(0, -4), 'plan 1')).toThrow(SealBrokenError);
  expect(() => old.unwrap('', 'plan 1')).toThrow(SealBrokenError);
});

it('names the line of a bad key, but not the key', async () => {
  const error = await ringOf(`${NEW}\n\n${OLD.slice(1)}\n`).catch((e) => e);

  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(/keys:3: not a key.*openssl rand -base64 32/);
  expect(inspect(error)).not.toContain(OLD.slice(1, 12));
});

it('replaces no empty file, and creates none unless asked', async () => {
  const file = join(scratchDir(), 'keys');

  await expect(ringOf('')).rejects.toThrow(/keys:1: there is no key/);
  await expect(loadKeyRing(file, { create: false })).rejects.toThrow(`${file}: the encryption key`);
  await expect(loadKeyRing(dirname(file), { create: true })).rejects.toThrow('cannot read');
  expect(existsSync(file)).toBe(false);
});

it('shows no key when it is logged', async () => {
  expect(inspect(await ringOf(NEW), { showHidden: true })).toBe('KeyRing {}');
});
