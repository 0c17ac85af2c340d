import fc from 'fast-check';
import { expect, it } from 'vitest';
import { UserError } from '#core/errors';
import { parseMultienv } from './multienv.js';

const SEEDED = { seed: 6, numRuns: 1000 };
const awkward = fc.string({ unit: fc.constantFrom(...Array.from(`aB_1=,"'\\ \n\té😀`)) });

it.each([
  [`A=1,B="x,y",C='z'\n`, { A: '1', B: 'x,y', C: 'z' }],
  ['A="say \\"hi\\"", B=a=b,C=,\r\n', { A: 'say "hi"', B: 'a=b', C: '' }],
  ['KEY="one\ntwo"', { KEY: 'one\ntwo' }],
  ['\n', {}],
])('reads %j', (text, expected) => {
  expect(Object.fromEntries(parseMultienv(text))).toEqual(expected);
});

it.each([
  ['A=1,hunter2', 'Item 2 of its output does not start with a name and ='],
  ['A="hunter2', 'Item 1 of its output opens a quote and never closes it'],
  ['A="a"hunter2', 'Item 1 of its output goes on after its closing quote'],
])('refuses %j without quoting it', (text, message) => {
  expect(() => parseMultienv(text)).toThrow(`${message}. Print pairs such as A=1,B="x,y".`);
});

it('reads a value as long as a variable can be', () => {
  const value = 'x'.repeat(120_000);
  expect(parseMultienv(`A="${value}"`)).toEqual([['A', value]]);
});

it('reads back any values, however they are quoted', () => {
  const written = fc.oneof(
    awkward.map((value) => [value, `"${value.replaceAll(/["\\]/g, '\\$&')}"`]),
    awkward.map((text) => text.replaceAll("'", '')).map((value) => [value, `'${value}'`]),
    awkward.map((text) => `x${text.replaceAll(',', '')}`).map((value) => [value, value]),
  );
  const pairs = fc.array(fc.tuple(fc.stringMatching(/^[A-Z_][A-Z\d_]{0,5}$/), written));
  const readsBack = fc.property(pairs, (given) => {
    const text = `${given.map(([name, [, quoted]]) => `${name}=${quoted}`).join(',')}\n`;
    expect(parseMultienv(text)).toEqual(given.map(([name, [value]]) => [name, value]));
  });
  fc.assert(readsBack, SEEDED);
});

it('answers any text with valid names or a refusal', () => {
  const isAnswered = fc.property(
    fc.oneof(
      awkward,
      awkward.map((text) => `A=${text}`),
    ),
    (text) => {
      try {
        return parseMultienv(text).every(([name]) => /^[A-Za-z_][\w-]*$/.test(name));
      } catch (error) {
        return error instanceof UserError;
      }
    },
  );
  expect(fc.check(isAnswered, SEEDED).counterexample).toBeNull();
});
