import { readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { ArtifactMissingError } from './artifact-store.js';
import { DirectoryStore } from './directory-store.js';

const bytes = (content: string) => Readable.from([Buffer.from(content)]);

it('keeps an artifact in a private file of its name, until it is removed', async () => {
  const dir = join(scratchDir(), 'data', 'artifacts');
  const store = new DirectoryStore(dir);
  expect(await store.list()).toEqual([]);

  await store.write('plan-1.bundle', bytes('one'));
  await store.write('plan-1.bundle', bytes('two'));
  expect(await text(await new DirectoryStore(dir).read('plan-1.bundle'))).toBe('two');
  expect(await store.list()).toEqual(['plan-1.bundle']);
  expect(statSync(join(dir, 'plan-1.bundle')).mode & 0o777).toBe(0o600);

  await store.remove('plan-1.bundle');
  await store.remove('plan-1.bundle');
  await expect(store.read('plan-1.bundle')).rejects.toThrow(ArtifactMissingError);
});

it('shows nothing of a write that is under way or fails', async () => {
  const dir = scratchDir();
  const store = new DirectoryStore(dir);
  await store.write('a', bytes('old'));
  const data = new PassThrough();
  data.write('half');

  const writing = store.write('a', data);
  await expect.poll(() => readdirSync(dir)).toHaveLength(2);
  expect(await new DirectoryStore(dir).list()).toEqual(['a']);
  expect(readdirSync(dir)).toHaveLength(2);
  data.destroy(new Error('worker gone'));

  await expect(writing).rejects.toThrow('worker gone');
  expect(await text(await store.read('a'))).toBe('old');
  expect(readdirSync(dir)).toEqual(['a']);
});

it('clears away what a killed process left half written', async () => {
  const dir = scratchDir();
  for (const name of ['.partial-1', 'old']) {
    writeFileSync(join(dir, name), 'x');
    utimesSync(join(dir, name), 0, 0);
  }

  await new DirectoryStore(dir).write('new', bytes('x'));

  expect(readdirSync(dir)).toEqual(['new', 'old']);
});
