import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { COMMAND_NAMES, DEFAULT_COMMENT_RULES } from '../command.js';
import { UNPRINTABLE } from '../project-names.js';
import { parseComment } from './parse-comment.js';
import { ALLOWED_PLAN_ARGS } from './plan-args.js';
import { quoteWord } from './shell-words.js';

const parse = (body, rules = {}): any =>
  parseComment(body, {
    executableName: 'atlantis',
    botUser: 'bot',
    allowedCommands: COMMAND_NAMES,
    rules: { ...DEFAULT_COMMENT_RULES, ...rules },
  });

const CLEAN = [
  `atlantis plan --dir 'my app' -w prod --verbose -- -var "a=b c" -destroy`,
  `atlantis import -p app 'a.b["k"]' "i d"`,
  'atlantis state rm a.b module.m',
  'atlantis apply --auto-merge-method=squash',
];

const MANGLINGS = {
  CRLF: (text) => `${text}\r\n`,
  'blank lines': (text) => `\n${text} \r\n\r\n \n`,
  capitals: (text) => text.replace(/^\w+ \w+( rm)?| --?[a-z-]+/g, (part) => part.toUpperCase()),
  'em dashes': (text) => text.replaceAll('--', '—'),
  'en dashes': (text) => text.replace(/ --?/g, ' –'),
  'smart quotes': (text) => text.replace(/"(.*?)"/g, '“$1”').replace(/'(.*?)'/g, '‘$1’'),
  'German quotes': (text) => text.replace(/"(.*?)"/g, '„$1“').replace(/'(.*?)'/g, '‚$1‘'),
  'non-breaking spaces': (text) => text.replace(/ (?=-)|(?<=^\w+) /g, '\u00a0'),
  'zero-width characters': (text) => `\ufeff\u200b${text.replaceAll(' -', '\u200b -')}\u200b`,
};

it.each(Object.entries(MANGLINGS))('reads a comment with %s as the clean one', (_name, mangle) => {
  for (const clean of CLEAN) {
    expect(parse(clean).kind).toBe('command');
    expect(parse(mangle(clean))).toEqual(parse(clean));
  }
});

it('leaves apostrophes, dashes within words and what straight quotes hold', () => {
  expect(parse(`atlantis plan -- -var a=it’s -var b=1–2 -var 'c=“x” —y'`).command.args).toEqual([
    '-var=a=it’s',
    '-var=b=1–2',
    '-var=c=“x” —y',
  ]);
});

describe("the server's rules", () => {
  it.each([
    ['--target', '-target a.b'],
    ['-target', '--TARGET=a.b'],
    ['-refresh=false', '-refresh=0'],
    ['-destroy', '-destroy'],
  ])('block %s when written as %s', (entry, args) => {
    const { text } = parse(`atlantis plan -- ${args}`, { blockedArgs: [entry] });
    expect(text).toContain(`\`--blocked-extra-args\` forbids \`${entry}\``);
  });

  it('block nothing that only starts like an entry', () => {
    const { command } = parse('atlantis plan -- -var-file=a', { blockedArgs: ['-var'] });
    expect(command.args).toEqual(['-var-file=a']);
  });

  it('let var files come from listed directories alone', () => {
    const kinds = ['/vars/a', '/vars-2/a', '/vars/../etc/a', '~/a'].map(
      (file) => parse(`atlantis plan -- -var-file ${file}`, { varFileDirs: ['/vars'] }).kind,
    );
    expect(kinds).toEqual(['command', 'invalid', 'invalid', 'invalid']);
  });

  it('can ask that an apply names its projects', () => {
    expect(parse('atlantis apply', { applyAll: false }).text).toContain('`--disable-apply-all`');
    expect(parse('atlantis apply -d a', { applyAll: false }).kind).toBe('command');
  });
});

describe('fuzzing', () => {
  const seeded = { seed: 6, numRuns: 2000 };
  const noise = fc.string({
    unit: fc.constantFrom(...Array.from('ab.-=/*[]\'"\\#`@< —–“”‘’\u00a0\u202e\0')),
  });
  const word = fc.oneof(
    {
      weight: 6,
      arbitrary: fc.constantFrom(
        '-d x',
        '-w',
        '-p',
        '--',
        '--verbose',
        'a.b',
        'a.b',
        '..',
        '-- -var a=b',
        '-- -target',
      ),
    },
    noise,
    fc.string({ unit: 'binary' }),
  );

  it('gives a reply that is safe to post, or a command that is safe to run', () => {
    const seen = new Set();
    const start = fc.constantFrom(...COMMAND_NAMES, 'state rm', 'recover push', 'recover unlock');
    fc.assert(
      fc.property(start, fc.array(word, { maxLength: 4 }), (name, words) => {
        const { text = '', command } = parse(['atlantis', name, ...words].join(' '));
        expect(text.replace(/`[^`\n]+`/g, '')).not.toMatch(/[`@<\u202e]/);
        if (!command) return;
        seen.add(command.name);
        const { args = [], addresses = [], address = 'a.b', id = 'id', selector } = command;
        for (const arg of args) expect(ALLOWED_PLAN_ARGS).toContain(arg.split('=')[0]);
        const operands = [
          ...addresses,
          address,
          id,
          command.request?.lockId ?? 'id',
          selector.workspace ?? 'default',
        ];
        expect(operands.filter((one) => one.startsWith('-'))).toEqual([]);
        expect([...operands, ...args, selector.dir].join('')).not.toMatch(UNPRINTABLE);
        expect(selector.dir?.split('/') ?? []).not.toContain('..');
      }),
      seeded,
    );
    expect(seen).toEqual(new Set(COMMAND_NAMES));
  });

  it('reads any quoted ID back as it was', () => {
    const ids = noise.map((text) => `i${text}`).filter((id) => !UNPRINTABLE.test(id));
    fc.assert(
      fc.property(ids, (id) => {
        expect(parse(`atlantis import a.b ${quoteWord(id)}`).command.id).toBe(id);
      }),
      seeded,
    );
  });
});
