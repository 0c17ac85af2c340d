import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parsePlanJson } from './plan-json.js';
import { Redactor } from './redactor.js';

function redact(text, ...secrets) {
  const redactor = new Redactor();
  redactor.learn(secrets);
  return redactor.redact(text);
}

const SECRET = 'p@ss"<${w}>\\örd';

it.each([
  ['as it is', SECRET],
  ['in JSON', String.raw`p@ss\"<${'$'}{w}>\\örd`],
  ["in Go's JSON", String.raw`p@ss\"\u003c${'$'}{w}\u003e\\örd`],
  ['in HCL', String.raw`p@ss\"<$${'$'}{w}>\\örd`],
  ['in a URL', encodeURIComponent(SECRET)],
  ['in base64', Buffer.from(SECRET).toString('base64')],
  ['with a colour in it', SECRET.replace('ss', 's\u001B[1ms')],
])('removes a secret %s', (_form, printed) => {
  expect(redact(`a ${printed} z`, SECRET)).toBe('a (redacted) z');
});

it.each(['u:', 'us:', 'use:'])('removes a secret from the base64 of %s and itself', (user) => {
  const header = Buffer.from(`${user}correct-horse-battery`).toString('base64');

  expect(redact(header, 'correct-horse-battery')).toMatch(/^.{0,6}\(redacted\).{0,3}$/);
});

it('removes a text of several lines from a diff', () => {
  const diff = '  - first line of key\n  - second line of key';

  expect(redact(diff, 'first line of key\nsecond line of key\n')).toBe(
    '  - (redacted)\n  - (redacted)',
  );
});

it('removes a passphrase that an error message wrapped', () => {
  expect(redact('│ bad: to be or\n│ not to be!', 'to be or not to be')).toBe('│ bad: (redacted)!');
});

it("removes a JSON secret's members, and a URL's password", () => {
  const secrets = ['{"key":"inner-secret"}', 'postgres://app:hunter22@db/app'];

  expect(redact('key = "inner-secret" hunter22', ...secrets)).toBe('key = "(redacted)" (redacted)');
});

it('leaves nothing of secrets that overlap', () => {
  expect(redact('<abcdefgh12345678>', 'abcdefgh1234', 'gh12345678')).toBe('<(redacted)>');
});

it('removes a short secret only as a word of its own, and a trivial one never', () => {
  const text = 'Plan: 1 to add, port 5432, true; test, latest';

  expect(redact(text, '', '1', 'add', '5432', 'true', 'test')).toBe(
    'Plan: 1 to add, port 5432, true; (redacted), latest',
  );
});

async function redactInPieces(redactor, pieces) {
  const redacted = [];
  for await (const piece of redactor.redactPieces(Readable.from(pieces))) redacted.push(piece);
  return redacted;
}

it('redacts a text in pieces as it does the whole, wherever it is cut', async () => {
  const redactor = new Redactor();
  redactor.learn(['to be or not to be', 'not to be sure', 'test']);
  const change = { actions: ['update'], after: { input: 'x' }, after_sensitive: { input: true } };
  const resource = {
    address: 'terraform_data.a',
    mode: 'managed',
    type: 'terraform_data',
    name: 'a',
    change,
  };
  redactor.learnFromPlan(
    parsePlanJson(JSON.stringify({ format_version: '1.2', resource_changes: [resource] })),
  );
  const part = fc.constantFrom(
    'to be or',
    ' not to be',
    ' sure',
    'te',
    'st',
    'x',
    '\n',
    '\r\n',
    '│ ',
    '\u001B[1m',
    '\n  # terraform_data.a will be updated\n      ~ output = {\n',
    '          - inner\n',
  );
  const echo = '  # terraform_data.a will be updated\n      ~ output = {\n          - inner\n';
  expect((await redactInPieces(redactor, echo.split(''))).join('')).not.toContain('inner');

  await fc.assert(
    fc.asyncProperty(fc.array(part, { size: 'medium' }), fc.nat(40), async (parts, length) => {
      const text = parts.join('');
      const pieces = text.match(new RegExp(`.{1,${length + 1}}`, 'gs')) ?? [];

      expect((await redactInPieces(redactor, pieces)).join('')).toBe(redactor.redact(text));
    }),
    { numRuns: 500 },
  );
});
