import { expect, it } from 'vitest';
import { BoundedOutput } from './bounded-output.js';

function writeByteByByte(text, limit) {
  const output = new BoundedOutput(limit);
  for (const byte of Buffer.from(text)) output.write(Buffer.of(byte));
  return output.text();
}

it('keeps an output that fits, even with a character across its two halves', () => {
  expect(writeByteByByte('abcé12', 4)).toBe('abcé12');
});

it('leaves out the middle of a long output, and never keeps part of a line', () => {
  const text = 'first\nsecret-one\nmiddle\nsecret-two\nlast\n';

  expect(writeByteByByte(text, 10)).toBe('first\n[29 bytes of output left out]\nlast\n');
});
