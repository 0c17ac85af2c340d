import { expect, it } from 'vitest';
import { readTestPlan } from '../../../../test/plans/test-plans.js';
import { Redactor } from '../redactor.js';
import { reviewPlan } from '../review-plan.js';
import { prose } from './prose.js';
import { reviewMarkdown, reviewParts } from './review-markdown.js';

const COUNTS = { add: 2, change: 3, destroy: 2, import: 1, forget: 1 };
const known = (text) => (text === null ? { kind: 'absent' } : { kind: 'known', text });
const row = (path, before, after, forcesReplacement = false) => ({
  path,
  before: known(before),
  after: known(after),
  forcesReplacement,
});
const change = (action, address, attributes = [], rest = {}) => ({
  action,
  address,
  attributes,
  note: null,
  attributesOmitted: 0,
  ...rest,
});
const hazard = (rule, address, rest = {}) => ({
  rule,
  address,
  severity: 'warn',
  attribute: null,
  message: 'Why.',
  fix: 'How.',
  snippet: null,
  ...rest,
});
const reviewOf = (rest) => ({ counts: COUNTS, resources: [], outputs: [], text: '', ...rest });

it('reads from the most dangerous to the least', () => {
  const tagged = (address) =>
    change('update', address, [row('tags_all.env', '"a"', '"b"')], { onlyDefaultTags: true });
  const review = reviewOf({
    resources: [
      change('forget', 'a.left'),
      change('import', 'a.found'),
      change('move', 'a.moved', [], { note: 'Moved from a.old.' }),
      change('create', 'a.new', [row('size', null, '1'), row('tags', null, '{}')], {
        attributesOmitted: 1,
      }),
      tagged('a.one'),
      tagged('a.two'),
      change('update', 'a.open', [row('script', '<<-EOT\nls\nEOT', null)]),
      change('unknown', 'a.odd', [], { note: 'The engine calls this melt.' }),
      change('replace', 'a.table', [row('key', '"x"', '"y"', true)]),
      change('delete', 'a.gone', [row('size', '1', null)]),
    ],
    outputs: [row('url', null, '"u"')],
    awaited: [
      {
        address: 'a.new',
        attribute: 'id',
        usedBy: [{ address: 'a.table', attribute: 'key', forcesReplacement: true }],
      },
    ],
  });
  const hazards = [
    hazard('rename', 'a.gone', { snippet: 'moved {\n  from = a.gone\n  to   = a.new\n}' }),
    hazard('data-loss', 'a.table', { severity: 'accept', attribute: 'key' }),
  ];

  expect(reviewMarkdown(review, hazards, true).split('\n\n')).toEqual([
    '**Plan: 1 to import, 2 to add, 3 to change, 2 to destroy, 1 to forget.**',
    '- ⚠️ **Destroys** `a.gone`\n- ⚠️ **Replaces** `a.table`\n- ⚠️ **Unknown action on** `a.odd`\n- **Hazards:** `data-loss` (accept), `rename` (warn)',
    '#### Destroys and replacements',
    '✋ **`data-loss`** (accept)',
    '- `a.table`, at `key`: Why.',
    '**Fix:** How.',
    '```diff\n- destroy a.gone\n- replace a.table\n!     key = "x" -> "y"  # forces replacement\n```',
    '#### Other hazards',
    '⚠️ **`rename`** (warn)',
    '- `a.gone`: Why.',
    '**Fix:** How.',
    '```hcl\nmoved {\n  from = a.gone\n  to   = a.new\n}\n```',
    '#### Unknown actions',
    '```diff\n! change a.odd  # The engine calls this melt.\n```',
    '#### Updates',
    '```diff\n! update a.open\n-     script = <<-EOT\n-       ls\n-       EOT\n```',
    'Only default tags (`tags_all.env`) change on 2 resources: `a.one`, `a.two`.',
    '#### Known only after apply',
    '- `a.new.id` decides `a.table.key` (**forces replacement**).',
    '#### Creates',
    '```diff\n+ create a.new\n+     size = 1\n#     … and 1 more\n```',
    '#### Moves and imports',
    '```diff\n  move a.moved  # Moved from a.old.\n  import a.found\n```',
    '#### Forgotten, and left running',
    '```diff\n! forget a.left\n```',
    '#### Outputs',
    '```diff\n+     url = "u"\n```',
  ]);
});

it('bounds many findings of one rule, and gives only whole blocks to paste', () => {
  const hazards = Array.from({ length: 500 }, (_, n) =>
    hazard('rename', `a.n${n}`, { message: `Why ${n}.`, snippet: `moved {\n  from = a.n${n}\n}` }),
  );
  const [part] = reviewParts(reviewOf({}), hazards);

  const [whole, short] = [part.render(Infinity), part.render(1000)];

  expect(whole.match(/Why/g)).toHaveLength(10);
  expect(whole).toContain('`a.n29` and 470 more.');
  expect(whole.match(/moved \{/g)).toHaveLength(500);
  const pasted = short.match(/moved \{\n.*\n\}/g).length;
  expect(short.match(/moved/g)).toHaveLength(pasted);
  expect(short).toContain(`no room for ${500 - pasted} more blocks`);
});

it.each([
  ['Use `for_each` on `a["@x"]`.', 'Use `for_each` on `a["@x"]`.'],
  ['Ask @all about\n#1 <b> www.x.example', 'Ask `@all` about `#1` `<b>` `www.x.example`'],
  ['In `a["`@all"]` here', 'In `a["@all"]` here'],
  ['An escaped \\`@all`', 'An escaped `\\@all`'],
])('keeps the prose %j silent', (text, expected) => {
  expect(prose(text)).toBe(expected);
});

it("folds a real change of default_tags into one line, but not a resource's own tag", () => {
  const plan = readTestPlan('aws-default-tags.tofu');
  const shown = () => reviewMarkdown(reviewPlan(plan, '', new Redactor()), [], true);

  expect(shown()).toMatch(
    /Updates\n\nOnly default tags \(`tags_all.team`\) change on 4 resources.*$/,
  );

  const { before } = plan.resource_changes.find(({ type }) => type === 'aws_dynamodb_table').change;
  before.tags.own = before.tags_all.own = 'x';
  expect(shown()).toMatch(/tags\.own[^]*change on 3 resources/);
});
