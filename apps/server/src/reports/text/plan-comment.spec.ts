import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sayWith } from './markdown.js';
import { planComment } from './plan-comment.js';

const say = sayWith('atlantis');
const NO_COUNTS = { add: 0, change: 0, destroy: 0, import: 0, forget: 0 };

const block = (address, verb, body = '') =>
  `  # ${address} will be ${verb}\n  ${verb === 'created' ? '+' : '-'} resource "x" "y" {${body}}\n\n`;

const reviewOf = (counts, rest) => ({
  counts: { ...NO_COUNTS, ...counts },
  resources: [],
  outputs: [],
  text: '',
  ...rest,
});
const change = (address, action, attributes = []) => ({
  address,
  action,
  note: null,
  attributes,
  attributesOmitted: 0,
});
const finding = (rule, address, rest = {}) => ({
  rule,
  address,
  attribute: null,
  message: 'It matters.',
  fix: 'Mend it.',
  snippet: null,
  ...rest,
});
const row = (path, text) => ({
  path,
  before: { kind: 'absent' },
  after: { kind: 'known', text },
  forcesReplacement: false,
});
const gated = (kind, rule) => ({ kind, rule, count: 1, addresses: ['x.y'] });

function entry(dir, plan = {}, rest = {}) {
  const review = reviewOf({ add: 1 }, { text: block('x.y', 'created') });
  const defaults = {
    dir,
    workspace: 'default',
    name: null,
    projectKey: dir,
    reason: 'it changed',
    status: 'ready',
    preview: false,
    args: [],
    verified: true,
    review,
  };
  return {
    plan: { ...defaults, ...plan },
    runId: `run-of-${dir.length}`,
    requiredApprovals: 1,
    carriedFrom: [],
    severities: {},
    warnings: [],
    ...rest,
  };
}

function render(entries, limit = 65_536) {
  const report = {
    headSha: 'c0ffee'.repeat(6),
    causes: [],
    configWarnings: [],
    entries,
    wait: null,
    caveats: [],
  };
  return planComment(report, say, limit);
}

/** What a forge would render as prose, or null if a code block is left open. */
function proseOf(markdown) {
  const prose = [];
  let fence = null;
  for (const line of markdown.split('\n')) {
    const mark = /^ {0,3}(`{3,})(.*)/.exec(line);
    if (fence === null && mark) fence = mark[1];
    else if (fence === null) prose.push(line.replaceAll(/(`+)(?!`).*?(?<!`)\1(?!`)/g, ''));
    else if (mark && mark[1].length >= fence.length && mark[2].trim() === '') fence = null;
  }
  return fence === null ? prose.join('\n') : null;
}

describe('the plan comment', () => {
  it('asks to accept the hazard of a plan without changes, and not to apply', () => {
    const warnings = [
      { kind: 'hazard-not-accepted', rule: 'guard-removed', count: 1, addresses: ['x.y'] },
    ];

    const comment = render([entry('app', { status: 'no-changes' }, { warnings })]);

    expect(comment).toMatch(
      /Next:\*\* there is nothing to apply, but .*--accept guard-removed`\.$/,
    );
  });

  it('gives each project its counts and diff, errors and destroys first, then the next step', () => {
    const destroying = reviewOf(
      { destroy: 1 },
      { resources: [change('x.old', 'delete')], text: block('x.old', 'destroyed') },
    );

    const comment = render([
      entry('app'),
      entry('data', { name: 'db', workspace: 'prod', review: destroying }),
      entry('net', { status: 'failed', review: null, failure: 'Error: no such thing' }),
    ]);

    expect(comment.split('\n\n')).toEqual([
      '## Plan for 3 projects at `c0ffeec0ff`',
      '### `net`',
      '**Plan failed.**',
      '```text\nError: no such thing\n```',
      '### `db` (`data`, workspace `prod`)',
      '**Plan: 0 to add, 0 to change, 1 to destroy.**',
      '- ⚠️ **Destroys** `x.old`\n- Chosen because it changed.',
      '#### Destroys and replacements',
      '```diff\n- destroy x.old\n```',
      '<details><summary>Show output</summary>',
      '```diff\n  # x.old will be destroyed\n- resource "x" "y" {}\n```',
      '</details>',
      '### `app`',
      '**Plan: 1 to add, 0 to change, 0 to destroy.**',
      '- Chosen because it changed.',
      '```diff\n  # x.y will be created\n+ resource "x" "y" {}\n```',
      '---\n**Next:** mend what failed and push, or comment `atlantis plan`.',
    ]);
  });

  it('asks for no push when the preview of a recovery fails', () => {
    const operation = { kind: 'state-unlock', lockId: 'abc' };

    const comment = render([entry('app', { status: 'failed', review: null, operation })]);

    expect(comment).toContain('**Preview failed.**');
    expect(comment).toMatch(/Next:\*\* nothing was changed.*`recover`.*`atlantis plan`/);
    expect(comment).not.toMatch(/Plan failed|push/);
  });

  it('asks only for the approvals that are still missing', () => {
    expect(render([entry('app', {}, { requiredApprovals: 2 })])).toContain(
      '**Next:** get 2 approvals',
    );
    expect(render([entry('app', {}, { carriedFrom: ['bob'] })])).toContain(
      '**Next:** comment `atlantis apply`.',
    );
  });

  it('says in the next step what needs accepting, and what is blocked', () => {
    const next = (rest) => render([entry('app', {}, rest)]).split('**Next:** ')[1];
    const toAccept = [
      gated('hazard-not-accepted', 'data-loss'),
      { kind: 'state-moved', how: 'backend' },
    ];

    expect(next({ warnings: toAccept })).toMatch(
      /^get an approval.*`atlantis approve --accept data-loss,state-moved`.*; then comment `atlantis apply`/,
    );
    expect(next({ warnings: toAccept, carriedFrom: ['bob'] })).toMatch(/^if .* has to accept it/);
    expect(next({ warnings: [...toAccept, gated('hazard-blocked', 'open-to-world')] })).toBe(
      'change the code and push. No approval can unblock a plan with `open-to-world`.',
    );
  });

  it('shows the hazards of a plan without changes, but none that are off', () => {
    const findings = [finding('supply-chain', 'app/x.tfstate'), finding('runs-code', 'x.quiet')];
    const plan = { status: 'no-changes', review: reviewOf({}, { findings }) };

    const comment = render([
      entry('app', plan, { severities: { 'runs-code': 'off' }, policies: 'All pass.' }),
    ]);

    expect(comment).toMatch(/No changes[^]*All pass[^]*`app\/x.tfstate`: It matters/);
    expect(comment).not.toMatch(/runs-code|x\.quiet/);
  });

  it('puts first the one destroy in the middle of 5 MB of fences, mentions and multibyte text', () => {
    const value = `\n\`\`\`\n@everyone </details> ${'é😀'.repeat(60)}`;
    const creates = Array.from({ length: 10_000 }, (_, n) =>
      change(`x.n${n}`, 'create', [row('note', value)]),
    );
    const resources = [...creates, change('x.precious', 'delete'), ...creates];
    const text = resources
      .map(({ address, action }) =>
        block(address, action === 'create' ? 'created' : 'destroyed', value),
      )
      .join('');
    const findings = [finding('data-loss', 'x.precious')];
    const review = reviewOf({ add: 20_000, destroy: 1 }, { resources, text, findings });

    const comment = render([entry('small'), entry('big', { review })]);

    expect(Buffer.byteLength(text)).toBeGreaterThan(5_000_000);
    expect(comment.length).toBeLessThanOrEqual(65_536);
    expect(comment.isWellFormed()).toBe(true);
    expect(proseOf(comment)).not.toMatch(/@everyone/);
    expect(
      proseOf(comment)
        .match(/<\/?details>/g)
        .join(''),
    ).toMatch(/^(<details><\/details>)+$/);
    expect(comment).toMatch(/`x.precious`: It matters[^]*- destroy x.precious[^]*\+ create x.n0/);
    expect(comment).toContain('```diff\n  # x.precious will be destroyed');
    expect(comment).toContain('`planlock runs log run-of-3`');
    expect(comment).toContain('### `small`\n\n**Plan: 1 to add');
    expect(comment).toContain('+ resource "x" "y" {}\n```');
  });

  it('explains a hazard even among more projects than there is room for', () => {
    const review = reviewOf({ add: 1 }, { findings: [finding('open-to-world', 'x.ssh')] });
    const harmless = Array.from({ length: 2000 }, (_, n) => entry(`project-${n}`));

    expect(render([...harmless, entry('last', { review })])).toContain('`x.ssh`: It matters.');
  });

  it('keeps the counts of a project whose summary alone is over the limit', () => {
    const warning = { ...gated('hazard-blocked', 'destroy'), addresses: ['x'.repeat(70_000)] };

    const comment = render([entry('app', {}, { warnings: [warning] })]);

    expect(comment.length).toBeLessThanOrEqual(65_536);
    expect(comment).toContain('### `app`\n\n**Plan: 1 to add');
  });

  it('keeps the error of a long failure', () => {
    const failure = `${'noise\n'.repeat(50_000)}Error: the cause\n${'more\n'.repeat(50_000)}`;

    expect(render([entry('app', { status: 'failed', review: null, failure })])).toContain(
      'Error: the cause',
    );
  });

  it('says how many projects it had no room for', () => {
    const comment = render(Array.from({ length: 2000 }, (_, n) => entry(`project-${n}`)));
    const shown = comment.match(/^### /gm).length;

    expect(comment.length).toBeLessThanOrEqual(65_536);
    expect(comment).toContain(`There was no room for ${2000 - shown} more projects`);
  });

  it('stays within the limit, well formed and silent, whatever the plans hold', () => {
    const piece = fc.constantFrom(
      '`',
      '```',
      '\n',
      '@everyone',
      '</details>',
      '😀',
      ' ',
      '\\',
      '<!--',
      'x'.repeat(500),
      '  # a will be destroyed',
    );
    const text = fc.array(piece, { maxLength: 60 }).map((pieces) => pieces.join(''));
    const project = fc.record({
      text,
      failed: fc.boolean(),
      address: text.map((all) => all.slice(0, 40).toWellFormed()),
    });

    fc.assert(
      fc.property(
        fc.array(project, { minLength: 1, maxLength: 12 }),
        fc.integer({ min: 1500, max: 30_000 }),
        (projects, limit) => {
          const entries = projects.map(({ text: output, failed, address }, n) => {
            const said = { attribute: address, message: output, fix: address, snippet: output };
            const use = { address, attribute: address, forcesReplacement: true };
            const review = reviewOf(
              {},
              {
                resources: [
                  change(`x.${address}`, 'delete'),
                  { ...change(address, 'update', [row(address, output)]), note: output },
                  { ...change(address, 'update', [row(address, output)]), onlyDefaultTags: true },
                ],
                outputs: [row(address, output)],
                findings: [finding('rename', address, said)],
                awaited: [{ address, attribute: address, usedBy: [use] }],
                text: output,
              },
            );
            return entry(
              `p${n}`,
              failed ? { status: 'failed', review: null, failure: output } : { review },
            );
          });

          const comment = render(entries, limit);

          expect(comment.length).toBeLessThanOrEqual(limit);
          expect(comment.isWellFormed()).toBe(true);
          expect(proseOf(comment)).not.toMatch(/@everyone|<!--|`|\\/);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});
