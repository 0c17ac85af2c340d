import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { COMMAND_NAMES } from '../command.js';
import { dirProblem, normaliseDir, workspaceProblem } from '../project-names.js';
import { matchesSelector } from '../project.js';
import { parseComment } from './parse-comment.js';
import { selectorFlags } from './selector-flags.js';

const defaults = { executableName: 'atlantis', botUser: 'Bot', allowedCommands: COMMAND_NAMES };
const parse = (body, options = {}): any => parseComment(body, { ...defaults, ...options });

describe('waking', () => {
  it.each([
    'atlantis plan',
    'Planlock PLAN',
    'run plan',
    '@bot plan',
    ' `atlantis plan`\r\n\r\n',
    'atlantis plan # once more',
  ])('reads %j as a plan', (body) => {
    expect(parse(body).command).toEqual({ name: 'plan', selector: {}, args: [] });
  });

  it.each([
    '',
    'looks good',
    'run',
    "run it if it's ready",
    'terraform is slow today',
    '> atlantis apply',
    'atlantis apply\nis what I would say',
    '```\natlantis apply\n```',
    '@other plan',
  ])('ignores %j', (body) => {
    expect(parse(body)).toEqual({ kind: 'ignored' });
  });

  it.each(['terraform plan', 'atlantsi apply', 'planlok plan'])('corrects %j', (body) => {
    expect(parse(body).text).toBe('Did you mean to start that comment with `atlantis`?');
  });

  it('answers only to its own name and user once it has one', () => {
    const kinds = ['staging', '@bot', 'atlantis', 'planlock', 'run', 'terraform'].map(
      (word) => parse(`${word} plan`, { executableName: 'Staging' }).kind,
    );
    expect(kinds).toEqual(['command', 'command', 'ignored', 'ignored', 'ignored', 'ignored']);
  });
});

describe('commands', () => {
  it.each(['-d app', '-dapp', '-d=app', '--dir app', '--dir=/app/', '-d x -d "./app"'])(
    'reads %s',
    (flags) => {
      expect(parse(`atlantis apply ${flags}`).command.selector).toEqual({ dir: 'app' });
    },
  );

  it.each(COMMAND_NAMES)('lets %s choose a project', (name) => {
    const start = `atlantis ${name} ${{ import: 'a.b c', state: 'rm a.b', recover: 'push' }[name] ?? ''}`;
    expect(parse(`${start} -d / -w prod`).command).toMatchObject({
      name,
      selector: { dir: '.', workspace: 'prod' },
    });
    expect(parse(`${start} -p a/b`).command.selector).toEqual({ name: 'a/b' });
  });

  it.each([
    ['version --verbose', { name: 'version', verbose: true }],
    ['apply --verbose --verbose=false', { name: 'apply' }],
    ['apply --auto-merge-disabled', { name: 'apply', automerge: { disabled: true, method: null } }],
    [
      'apply --auto-merge-method=Squash',
      { name: 'apply', automerge: { disabled: false, method: 'squash' } },
    ],
    [
      `import 'a.b["k"]' -d x "i d" -- -var v=1`,
      {
        name: 'import',
        address: 'a.b["k"]',
        id: 'i d',
        args: ['-var=v=1'],
        selector: { dir: 'x' },
      },
    ],
    [
      'state -p x rm a.b[0] module.m a.b[0]',
      { name: 'state', addresses: ['a.b[0]', 'module.m'], selector: { name: 'x' } },
    ],
    ['plan -d ./envs/*/', { name: 'plan', args: [], selector: { dir: 'envs/*' } }],
  ])('reads %s', (words, expected) => {
    expect(parse(`atlantis ${words}`).command).toEqual({ selector: {}, ...expected });
  });

  it('reads what an approval accepts', () => {
    expect(parse('atlantis approve').command.accept).toEqual([]);
    expect(parse('atlantis approve --accept state-moved').command.accept).toEqual(['state-moved']);
  });

  it('passes shell syntax on as plain text', () => {
    expect(parse(`atlantis plan -d 'a b;$(id)' -- -var 'x=$(id); y'`).command).toEqual({
      name: 'plan',
      selector: { dir: 'a b;$(id)' },
      args: ['-var=x=$(id); y'],
    });
  });

  it.each([
    ['', { selector: {}, policySet: null, clear: false }],
    ["--policy-set 'a b' -p x", { selector: { name: 'x' }, policySet: 'a b', clear: false }],
    ['--clear-policy-approval -d a', { selector: { dir: 'a' }, policySet: null, clear: true }],
  ])('reads approve_policies %s', (flags, expected) => {
    expect(parse(`atlantis approve_policies ${flags}`).command).toEqual({
      name: 'approve_policies',
      ...expected,
    });
  });

  it('says what approve_policies needs where it is off', () => {
    const { text } = parse('atlantis approve_policies', { allowedCommands: ['plan'] });
    expect(text).toContain('`--enable-policy-checks`');
  });

  it.each([
    ['approve_policies --clear-policy-approval=no', 'can only be `true` or `false`'],
    ['approve --policy-set a', '`approve` has no flag `--policy-set`'],
    ['plna', 'Did you mean `plan`?'],
    ['import a.b', 'needs one address and one ID'],
    ['import a.b c d', 'needs one address and one ID'],
    ['import a b', '`a` is not a resource address'],
    ['import a.b["k"] c', 'keeps its double quotes only inside single ones'],
    ['import a.b ""', 'The ID is empty'],
    ['import a.b -state=x', 'has no flag `-state`'],
    ['import a.b c -- -target=a.b', '`-target` is not allowed'],
    ['state mv a.b a.c', 'has one subcommand'],
    ['state rm', 'at least one address'],
    ['state rm a.b -- -state=x', 'takes no arguments'],
    ['plan --verbose=loud', '`true` or `false`'],
    ['apply --auto-merge-method sqash', 'Did you mean `squash`?'],
    ['apply --auto-merge-method squash --auto-merge-disabled', 'Use either'],
    ['plan -p prod-.*', '`--enable-regexp-cmd`'],
    ['plan --projct x', 'Did you mean `--project`?'],
    ['plan -target=a.b', 'go after `--`'],
    ['plan -destroy', 'go after `--`'],
    ['apply prod', 'does not expect `prod`'],
    ['apply -d', '`-d` needs a value'],
    ['apply -d ""', 'is empty'],
    ['apply -p ""', 'is empty'],
    ['plan -p a -d b', 'Use either'],
    ['plan -d a/../../b', 'must not contain `..`'],
    ['plan -d envs/*/../..', 'must not contain `..`'],
    ['plan -d .git/hooks', 'must not lie in `.git`'],
    ['plan -w ../x', 'The workspace `../x` must not'],
    ['plan -w "a b"', 'The workspace `a b` must not'],
    ['plan -w $(id)', 'The workspace `$(id)` must not'],
    ['plan -w -out', 'start with `-`'],
    ['plan -d "a', 'never closes'],
    ['plan -- -out=x', '`-out` is not allowed'],
    ['apply -- -target=a.b', 'the saved plan is applied as it is'],
    ['apply --accept state-moved', 'has no flag `--accept`'],
    ['approve --accept all', 'does not know `all`. It takes `state-moved`, `data-loss`'],
    [`plan -d ${'a'.repeat(9000)}`, 'may have 8192 characters'],
  ])('refuses command %#', (words, expected) => {
    expect(parse(`atlantis ${words}`)).toEqual({
      kind: 'invalid',
      text: expect.stringContaining(expected),
    });
  });

  it('neither runs nor offers a command that the server leaves out', () => {
    const options = { allowedCommands: ['plan'] };
    expect(parse('atlantis apply', options).text).toContain('leaves out `apply`');
    expect(parse('atlantis help', options).text).not.toContain('apply');
  });

  it.each(['atlantis', 'atlantis help', 'atlantis --help', 'atlantis plan -h'])(
    'helps on %j',
    (body) => {
      expect(parse(body)).toEqual({ kind: 'help', text: expect.stringContaining('atlantis plan') });
    },
  );
});

it('keeps echoed words inside code spans, and never answers its own reply', () => {
  const word = fc.string({ unit: fc.constantFrom('`', '@all', '<b>', '\\', 'a', '=', '\u202e') });
  const start = fc.constantFrom('', 'plan ', 'plan --', 'plan -w /', 'plan -- ', 'plan -p @');
  fc.assert(
    fc.property(start, word, (prefix, text) => {
      const reply = parse(`atlantis ${prefix}'${text}'`).text ?? '';
      expect(reply.replace(/`[^`\n]+`/g, '')).not.toMatch(/[`@<\u202e]/);
      expect(parse(reply).kind).toBe('ignored');
    }),
    { numRuns: 500 },
  );
});

describe('selectorFlags', () => {
  it('is as short as it can be', () => {
    expect(selectorFlags({ dir: 'a', workspace: 'default', name: null })).toBe('-d a');
    expect(selectorFlags({ dir: 'a b', workspace: 'w', name: null })).toBe("-d 'a b' -w w");
    expect(selectorFlags({ dir: 'a', workspace: 'w', name: 'n' })).toBe('-p n');
  });

  it('selects the same project when pasted into a comment', () => {
    const text = fc.string({ unit: fc.constantFrom(...'a-=#\'"`\\ /.$[é'.split('')) });
    const dirs = text.filter((dir) => dirProblem(dir) === null).map(normaliseDir);
    const workspaces = text.filter((workspace) => workspaceProblem(workspace) === null);
    fc.assert(
      fc.property(dirs, workspaces, (dir, workspace) => {
        const project = { dir, workspace, name: null };
        const { selector } = parse(`atlantis apply ${selectorFlags(project)}`).command;
        expect(selector.dir).toBe(dir);
        expect(matchesSelector(project, selector)).toBe(true);
      }),
      { numRuns: 500 },
    );
  });
});
