import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sayWith } from './markdown.js';
import { planComment } from './plan-comment.js';

const say = sayWith('atlantis');
const NO_COUNTS = { add: 0, change: 0, destroy: 0, import: 0, forget: 0 };

const block = (address, verb, body = '') =>
  `  # ${address} will be ${verb}\n  ${verb === 'created' ? '+' : '-'} resource "x" "y" {${body}}\n\n`;

function entry(dir, plan = {}, rest = {}) {
  const review = { counts: { ...NO_COUNTS, add: 1 }, resources: [], text: block('x.y', 'created') };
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
  it('gives each project its counts and diff, errors and destroys first, then the next step', () => {
    const destroying = {
      counts: { ...NO_COUNTS, destroy: 1 },
      resources: [{ address: 'x.old', action: 'delete' }],
      text: block('x.old', 'destroyed'),
    };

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
      '- :warning: **Destroys** `x.old`\n- Chosen because it changed.',
      '```diff\n  # x.old will be destroyed\n- resource "x" "y" {}\n```',
      '### `app`',
      '**Plan: 1 to add, 0 to change, 0 to destroy.**',
      '- Chosen because it changed.',
      '```diff\n  # x.y will be created\n+ resource "x" "y" {}\n```',
      '---\n**Next:** mend what failed and push, or comment `atlantis plan`.',
    ]);
  });

  it('asks only for the approvals that are still missing', () => {
    expect(render([entry('app', {}, { requiredApprovals: 2 })])).toContain(
      '**Next:** get 2 approvals',
    );
    expect(render([entry('app', {}, { carriedFrom: ['bob'] })])).toContain(
      '**Next:** comment `atlantis apply`.',
    );
  });

  it('keeps the one destroy in the middle of a plan far over the limit', () => {
    const creates = Array.from({ length: 10_000 }, (_, n) =>
      block(`x.n${n}`, 'created', 'é'.repeat(100)),
    );
    const text = [...creates, block('x.precious', 'destroyed'), ...creates].join('');
    const review = { counts: { ...NO_COUNTS, add: 20_000, destroy: 1 }, resources: [], text };

    const comment = render([entry('small'), entry('big', { review })]);

    expect(comment.length).toBeLessThanOrEqual(65_536);
    expect(comment).toContain('```diff\n  # x.precious will be destroyed');
    expect(comment).toContain('`planlock runs log run-of-3`');
    expect(comment).toContain('### `small`\n\n**Plan: 1 to add');
    expect(comment).toContain('+ resource "x" "y" {}\n```');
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
        fc.integer({ min: 1500, max: 9000 }),
        (projects, limit) => {
          const entries = projects.map(({ text: output, failed, address }, n) => {
            const review = {
              counts: NO_COUNTS,
              resources: [{ address: `x.${address}`, action: 'delete' }],
              text: output,
            };
            return entry(
              `p${n}`,
              failed ? { status: 'failed', review: null, failure: output } : { review },
            );
          });

          const comment = render(entries, limit);

          expect(comment.length).toBeLessThanOrEqual(limit);
          expect(comment.isWellFormed()).toBe(true);
          expect(proseOf(comment)).not.toMatch(/@everyone/);
        },
      ),
      { seed: 1, numRuns: 500 },
    );
  });
});
