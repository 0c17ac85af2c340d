import { expect, it } from 'vitest';
import { Redactor } from '#review/redactor';
import { filterOutput, TOO_COSTLY } from './output-filters.js';

const step = (...filters): any => ({ kind: 'run', command: '', output: 'show', filters });

it.each([
  [[{ regex: '(key: ")[^"]*(")' }], 'key: "a", key: "b"', 'key: "<redacted>", key: "<redacted>"'],
  [[{ regex: 'id-\\d+' }], '😀 \u001B[1mid-\u001B[0m42!', '😀 <redacted>!'],
  [['strip_refreshing', { regex: '(?s)(a\n).*' }], 'x: Refreshing state...\na\nb', 'a\n<redacted>'],
  [['strip_refreshing'], 'No changes.', 'No changes.'],
])('applies %j', (filters, output, expected) => {
  expect(filterOutput(step(...filters), output, new Redactor())).toBe(expected);
});

it('leaves nothing of a known secret that a filter matches in part', () => {
  const redactor = new Redactor();
  redactor.learn(['0123456789-second-half']);
  const output = filterOutput(step({ regex: '\\d+' }), 'is 0123456789-second-half', redactor);
  expect(output).not.toContain('second-half');
});

it('hides the output when a pattern takes too long', () => {
  const quadratic = step({ regex: 'a*b|a' });
  expect(filterOutput(quadratic, 'a'.repeat(300_000), new Redactor(), 50)).toBe(TOO_COSTLY);
});
