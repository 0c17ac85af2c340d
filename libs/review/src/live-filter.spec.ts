import fc from 'fast-check';
import { expect, it } from 'vitest';
import { HELD_BACK, LiveFilter, TOO_MUCH } from './live-filter.js';
import { Redactor } from './redactor.js';

const SECRETS = ['pässword-one', 'to be or not to be', 'ab\ncd\nef\ngh', 'be\nbold'];
const redactor = new Redactor();
redactor.learn(SECRETS);

function stream(exposure, chunks) {
  const filter = new LiveFilter(redactor, exposure);
  const early = chunks.flatMap((chunk) => {
    filter.write(Buffer.from(chunk));
    return filter.take('running');
  });
  return { early, all: [...early, ...filter.take('ended')] };
}

it('gives the lines of the final log, however the writes are cut', () => {
  const pieces = [
    ...SECRETS,
    'to be or\r\n│ not\n\nto be',
    'päss\u001B[1mword-one',
    'ab\n',
    '\nbold',
    '\n',
    ' ',
  ];
  const text = fc.array(fc.constantFrom(...pieces)).map((parts) => `${parts.join('')}\n`);
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 20 }), (output, size) => {
      const bytes = Buffer.from(output);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
        bytes.subarray(index * size, (index + 1) * size),
      );

      expect(`${stream('everything', chunks).all.join('\n')}\n`).toBe(redactor.redact(output));
    }),
    { numRuns: 1000 },
  );
});

it('holds a line only while it may be the start of a secret', () => {
  expect(stream('everything', ['one\nto be\n']).early).toEqual(['one']);
  expect(stream('everything', ['one\nto be\n', 'sure\nhal']).early).toEqual([
    'one',
    'to be',
    'sure',
  ]);
});

it('lets only progress through, without ids, until values follow', () => {
  const output = `a.b["key"]: Still modifying... [id=new, 1m10s elapsed]
a.b["key"] (local-exec): new
a.b["key"]: Modifications complete after 1m12s [id=new]
Outputs:
a.new: Creating...
`;

  expect(stream('progress', [output]).all).toEqual([
    'a.b["key"]: Still modifying... [1m10s elapsed]',
    HELD_BACK,
    'a.b["key"]: Modifications complete after 1m12s',
  ]);
  expect(stream('keyless-progress', [output]).all.join()).not.toMatch(/key|new/);
  expect(stream('nothing', [output]).all).toEqual([]);
});

it('shows init up to its first diagnostic', () => {
  const output = 'Initializing modules...\nDownloading git::new for m...\nError: new\nnew\n';

  expect(stream('init', [output]).all).toEqual([
    'Initializing modules...',
    'Downloading m...',
    HELD_BACK,
  ]);
});

it('stops following a flood, without the line that it cut', () => {
  expect(stream('everything', ['one\n', 'x'.repeat(9_000_000), '\ntwo\n']).all).toEqual([
    'one',
    TOO_MUCH,
  ]);
});
