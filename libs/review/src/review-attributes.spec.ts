import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parsePlanJson } from './plan-json.js';
import { Redactor } from './redactor.js';
import { reviewPlan } from './review-plan.js';
import { ROOM } from './review-resources.js';

function review(changes, { secrets = [], outputs = {} } = {}) {
  const resource_changes = changes.map((change, index) => ({
    address: `a.b[${index}]`,
    change: { actions: ['update'], ...change },
  }));
  const plan = parsePlanJson(
    JSON.stringify({ format_version: '1.2', resource_changes, output_changes: outputs }),
  );
  const redactor = new Redactor();
  redactor.learn(secrets);
  redactor.learnFromPlan(plan);
  return reviewPlan(plan, '', redactor);
}

const shown = (value) => value.text ?? value.kind;
const rows = (change, options?) =>
  review([change], options).resources[0].attributes.map(
    (one) =>
      `${one.path}: ${shown(one.before)} > ${shown(one.after)}${one.forcesReplacement ? '!' : ''}`,
  );

it('lists the innermost changes, with those that force a replacement first', () => {
  expect(
    rows({
      before: {
        id: 'i',
        same: [],
        tags: { 'a.b': '1' },
        kind: 'x',
        zone: [{ port: 1 }],
        old: { k: 1 },
      },
      after: { same: [], tags: { constructor: 'c' }, kind: ['x'], zone: [{ port: 2 }] },
      after_unknown: { id: true, old: true },
      replace_paths: [['zone', { port: 2 }, 'port']],
    }),
  ).toEqual([
    'zone[0].port: 1 > 2!',
    'id: "i" > unknown',
    'kind: "x" > ["x"]',
    'old: { k = 1 } > unknown',
    'tags["a.b"]: "1" > absent',
    'tags.constructor: absent > "c"',
  ]);
});

it('scrubs keys, and scrubs a value before it is cut', () => {
  const after = {
    tags: { 'the-long-secret': `${'x'.repeat(ROOM.value - 12)}the-long-secret and more` },
  };

  const [row] = rows({ after }, { secrets: ['the-long-secret'] });

  expect(row).toMatch(/^tags\["\(redacted\)"\]: absent > "x+\(redacted\) … \(9 more characters\)$/);
});

/** `S` and `P` are too short to be scrubbed by value, so only the masks can hide them. */
const { tree } = fc.letrec((tie) => ({
  tree: fc.record({
    marked: fc.nat(3).map((n) => n === 0),
    members: fc.oneof(
      { maxDepth: 4 },
      fc.nat(2),
      fc.array(tie('tree'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), tie('tree')),
    ),
  }),
}));

function build({ marked, members }, inSecret = false) {
  const secret = inSecret || marked;
  if (typeof members === 'number')
    return { value: `${secret ? 'S' : 'P'}${members}`, mask: marked };
  const parts = Object.entries(members).map(([key, one]) => [
    secret ? `S${key[0]}` : key,
    build(one, secret),
  ]);
  const gather = (side) =>
    Array.isArray(members)
      ? parts.map(([, one]) => one[side])
      : Object.fromEntries(parts.map(([key, one]) => [key, one[side]]));
  return { value: gather('value'), mask: marked || gather('mask') };
}

it('shows no marked value or key, whatever the shapes of the two sides', () => {
  fc.assert(
    fc.property(tree, tree, fc.boolean(), (one, other, unknown) => {
      const [before, after] = [build(one), build(other)];
      const change = {
        actions: ['update'],
        before: { top: before.value },
        before_sensitive: { top: before.mask },
        after: unknown ? {} : { top: after.value },
        after_sensitive: { top: after.mask },
        after_unknown: { top: unknown },
      };

      expect(JSON.stringify(review([change], { outputs: { out: change } }))).not.toContain('S');
    }),
    { numRuns: 1000 },
  );
});

it('shows every unmarked value of a new resource', () => {
  fc.assert(
    fc.property(tree, (one) => {
      const { value, mask } = build(one);
      const change = { before: null, after: { top: value }, after_sensitive: { top: mask } };

      expect(rows(change).join().split('P').length).toBe(JSON.stringify(value).split('P').length);
    }),
  );
});

it('bounds a review of 5,000 resources, and leaves something for the last', () => {
  const changes = Array.from({ length: 5000 }, (_, index) => ({
    after: { secret: `secret-${index}`, notes: Array(20).fill('secret- '.repeat(10)) },
    after_sensitive: { secret: true },
  }));

  const { resources } = review(changes);

  const size = resources
    .flatMap(({ attributes }) => attributes.map((one) => JSON.stringify(one)))
    .join('').length;
  expect(size).toBeLessThanOrEqual(ROOM.allResources);
  expect(resources.at(-1).attributes.length).toBeGreaterThan(0);
  expect(resources.at(-1).attributesOmitted).toBe(21 - resources.at(-1).attributes.length);
  expect(resources.at(-1).attributesOmitted).toBeGreaterThan(0);
});

const ofDocuments = (before, after, change = {}, options = {}) =>
  rows({ before: { policy: before }, after: { policy: after }, ...change }, options);

it('compares JSON strings by structure, and is not misled by items that shift', () => {
  const [read, list] = [{ Action: 'Get', Resource: 'a' }, { Action: ['List', 'Tag'] }];
  const before = JSON.stringify({ Statement: [{ Sid: 'old' }, list, read] });
  const after = JSON.stringify({ Statement: [list, { ...read, Resource: '*' }] }, null, 2);

  expect(ofDocuments(before, after, { replace_paths: [['policy']] })).toEqual([
    'policy.Statement[0].Sid: "old" > absent!',
    'policy.Statement[1].Resource: "a" > "*"!',
  ]);
  expect(ofDocuments('["b","c"]', '["a","b","c"]')).toEqual(['policy[0]: absent > "a"']);
  expect(ofDocuments('["a","b"]', '["b","a"]')).toHaveLength(2);
});

it('says so when only whitespace or key order changes, and only then', () => {
  expect(ofDocuments('{"a":1,"b":2}', '{ "b": 2, "a": 1 }')[0]).toMatch(
    /only whitespace or key order/,
  );
  expect(ofDocuments('{"a":null}', '{}')).toEqual(['policy: "{\\"a\\":null}" > "{}"']);
  expect(ofDocuments('[12345678901234567890]', '[12345678901234567891]')[0]).toMatch(/7891]"$/);
});

it('opens no JSON string that is secret, or too deep to walk', () => {
  const secret = '{"pin":"123"}';
  const deep = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;

  expect(ofDocuments('{}', secret, { before_sensitive: { policy: true } })).toEqual([
    'policy: sensitive > sensitive',
  ]);
  expect(ofDocuments(null, secret, {}, { secrets: [secret] })).toEqual([
    'policy: absent > "(redacted)"',
  ]);
  expect(ofDocuments('[]', deep)).toHaveLength(1);
});

it('marks an update of nothing but default tags', () => {
  const before = { tags_all: { a: '1' }, size: 1 };
  const after = { tags_all: { a: '2' }, size: 1 };

  const { resources } = review([
    { before, after },
    { before, after: { ...after, size: 2 } },
    { before, after, importing: { id: 'i' } },
    { before, after, actions: ['delete', 'create'] },
    { before, after: before },
  ]);

  expect(resources.map(({ onlyDefaultTags = false }) => onlyDefaultTags)).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
});
