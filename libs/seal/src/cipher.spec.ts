import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import {
  newSealKey,
  openBuffer,
  openStream,
  sealBuffer,
  SealBrokenError,
  sealStream,
} from './cipher.js';

const HEADER = 39;
const SEGMENT = 65_536;
const SEALED_SEGMENT = SEGMENT + 16;
const key = newSealKey('acme/infra#1');

function inPieces(data: Buffer, size: number) {
  const count = Math.ceil(data.length / size);
  return Readable.from(
    Array.from({ length: count }, (_, i) => data.subarray(i * size, (i + 1) * size)),
  );
}

function segmentsOf(sealed: Buffer) {
  const at = (index) => HEADER + index * SEALED_SEGMENT;
  return [sealed.subarray(0, HEADER), ...[0, 1, 2].map((i) => sealed.subarray(at(i), at(i + 1)))];
}

it.each([0, 1, SEGMENT - 1, SEGMENT, SEGMENT + 1, 3 * SEGMENT])(
  'opens %i bytes, whether they were sealed as a buffer or as a stream',
  async (size) => {
    const plain = randomBytes(size);

    for (const piece of [37, SEGMENT, 1e6]) {
      const streamed = await buffer(sealStream(inPieces(plain, piece), key));
      expect(openBuffer(streamed, key).equals(plain)).toBe(true);
      const opened = await buffer(openStream(inPieces(sealBuffer(plain, key), piece), key));
      expect(opened.equals(plain)).toBe(true);
    }
  },
);

it('never encrypts the same way twice under one key', () => {
  const [one, two] = [1, 2].map(() => sealBuffer(Buffer.alloc(32), key).subarray(HEADER, -16));

  expect(one).not.toEqual(two);
});

it('notices any changed byte, any cut and any addition', () => {
  const sealed = sealBuffer(Buffer.from('a secret plan'), key);

  for (let at = 0; at < sealed.length; at++) {
    const flipped = Buffer.from(sealed);
    flipped[at] ^= 1;
    expect(() => openBuffer(flipped, key)).toThrow(SealBrokenError);
    expect(() => openBuffer(sealed.subarray(0, at), key)).toThrow(SealBrokenError);
  }
  expect(() => openBuffer(Buffer.concat([sealed, Buffer.of(0)]), key)).toThrow(SealBrokenError);
});

it('notices whole segments that are dropped, moved, repeated or borrowed', async () => {
  const plain = randomBytes(3 * SEGMENT);
  const [header, a, b, c] = segmentsOf(sealBuffer(plain, key));
  const [, , borrowed] = segmentsOf(sealBuffer(plain, key));
  const open = (...parts) => buffer(openStream(Readable.from([header, ...parts]), key));

  expect((await open(a, b, c)).equals(plain)).toBe(true);
  for (const parts of [[], [a, b], [a, c], [b, a, c], [a, b, c, c], [a, borrowed, c]]) {
    await expect(open(...parts)).rejects.toThrow(SealBrokenError);
  }
});

it('opens for no other owner and no other key', () => {
  const sealed = sealBuffer(Buffer.alloc(0), key);

  expect(() => openBuffer(sealed, { ...key, context: 'acme/infra#2' })).toThrow(SealBrokenError);
  expect(() => openBuffer(sealed, newSealKey(key.context))).toThrow(SealBrokenError);
});

it('streams, but gives out no byte of a changed segment', async () => {
  const plain = randomBytes(3 * SEGMENT);
  const [header, a, b, c] = segmentsOf(sealBuffer(plain, key));
  b[0] ^= 1;
  const source = new PassThrough();
  const received: Buffer[] = [];
  const opened = openStream(source, key).on('data', (chunk) => received.push(chunk));

  source.write(Buffer.concat([header, a, b]));
  await expect.poll(() => Buffer.concat(received).length).toBe(SEGMENT);
  const failed = once(opened, 'error');
  source.end(c);

  expect((await failed)[0]).toBeInstanceOf(SealBrokenError);
  expect(Buffer.concat(received).equals(plain.subarray(0, SEGMENT))).toBe(true);
});

it.each([sealStream, openStream])("%o passes on its source's error, even late", async (convert) => {
  const source = new PassThrough();
  const output = convert(source, key);

  source.destroy(new Error('disk gone'));
  await sleep(10);

  await expect(buffer(output)).rejects.toThrow('disk gone');
});

it('closes the source when its reader gives up', async () => {
  const source = new PassThrough();

  sealStream(source, key).destroy();

  await expect.poll(() => source.destroyed).toBe(true);
});
