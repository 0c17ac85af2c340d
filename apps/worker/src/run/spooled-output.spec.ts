import { readdirSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readText } from '#core/log-text';
import { BoundedOutput } from '#sandbox/bounded-output';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { SpooledOutput } from './spooled-output.js';

const SIZES = { onDisk: 10, inMemory: 2, piece: 3 };

async function spooled(dir, chunks, sizes = SIZES) {
  const spool = await SpooledOutput.open(dir, sizes);
  for (const chunk of chunks) spool.write(Buffer.from(chunk));
  const [text, again] = [await readText(spool.text()), await readText(spool.text())];
  await spool.close();
  expect(again).toBe(text);
  return text;
}

it('keeps the same whole lines as memory would, however the output is cut', async () => {
  const dir = scratchDir();
  const chunk = fc.string({ unit: fc.constantFrom('a', 'b', 'é', '│', '\n'), maxLength: 25 });

  await fc.assert(
    fc.asyncProperty(fc.array(chunk, { maxLength: 6 }), async (chunks) => {
      const inMemory = new BoundedOutput(SIZES.onDisk);
      for (const byte of Buffer.from(chunks.join(''))) inMemory.write(Buffer.of(byte));

      expect(await spooled(dir, chunks)).toBe(inMemory.text());
    }),
    { examples: [[['é', '││││aé│a']]] },
  );

  expect(readdirSync(dir)).toEqual([]);
});

it('keeps a shorter start and end if it cannot have a file', async () => {
  const lines = ['first\n', 'second\n', 'third\n', 'fourth\n', 'last\n'];

  const text = await spooled(join(scratchDir(), 'gone'), lines, { ...SIZES, inMemory: 8 });

  expect(text).toBe('first\n[20 bytes of output left out]\nlast\n');
});

it('holds no file open for an output that is short enough for memory', async () => {
  const dir = scratchDir();
  const openInDir = async () => {
    const links = readdirSync('/proc/self/fd').map((fd) => `/proc/self/fd/${fd}`);
    const paths = await Promise.all(links.map((link) => readlink(link).catch(() => '')));
    return paths.filter((path) => path.startsWith(`${dir}/`));
  };
  const spool = await SpooledOutput.open(dir);
  spool.write(Buffer.from('short\n'));
  expect(await openInDir()).toHaveLength(1);

  expect(spool.text()).toBe('short\n');

  await expect.poll(openInDir).toEqual([]);
});
