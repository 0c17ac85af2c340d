import { describe, expect, it } from 'vitest';
import { readTestPlan } from '../../../../test/plans/test-plans.js';
import { parsePlanJson } from '../plan-json.js';
import { Redactor } from '../redactor.js';
import { reviewPlan } from '../review-plan.js';
import { explainByPulls } from './applied-pulls.js';
import { findDrift } from './find-drift.js';

function reviewed(plan) {
  const redactor = new Redactor();
  redactor.learnFromPlan(plan);
  const review = reviewPlan(plan, '', redactor);
  return { review, findings: findDrift(plan, review, redactor, '/checkout') };
}

const planOf = (parts) => parsePlanJson(JSON.stringify({ format_version: '1.2', ...parts }));
const change = (address, actions, before, after, more = {}) => ({
  address,
  change: { actions: actions.split(','), before, after, ...more },
});
const driftOf = (parts) => reviewed(planOf(parts)).findings;
const text = (value) => value.text ?? value.kind;
const lines = (findings) =>
  findings.flatMap(({ address, cause, attributes, pull }) => {
    const head = `${address} ${cause}${pull ? ` #${pull}` : ''}`;
    const rows = attributes.map(
      ({ path, recorded, actual, configured }) =>
        `${head} ${path}: ${[recorded, actual, configured].map(text).join(' ')}`,
    );
    return rows.length > 0 ? rows : head;
  });

/** One resource, as recorded, found and planned. */
function threeWays(recorded, actual, planned, more = {}) {
  const action = JSON.stringify(actual) === JSON.stringify(planned) ? 'no-op' : 'update';
  return driftOf({
    resource_drift: [change('a.b', 'update', recorded, actual, more)],
    resource_changes: [change('a.b', action, actual, planned)],
  });
}

describe('plans that the engines made', () => {
  it.each(['tofu', 'terraform'])('finds the hand-made changes among the noise (%s)', (engine) => {
    const { findings } = reviewed(readTestPlan(`aws-hazards.${engine}`));

    const outside = findings.filter(({ cause }) => cause !== 'unapplied');
    expect(lines(outside)).toEqual([
      'aws_s3_bucket.assets unrecorded versioning[0].enabled: false true true',
      expect.stringMatching(/^aws_sqs_queue.payments outside redrive_policy: .*maxReceiveCount/),
    ]);
  });

  it('takes a change of default tags for merged, though the refresh reports it', () => {
    const { findings } = reviewed(readTestPlan('aws-default-tags.tofu'));

    expect([...new Set(findings.map(({ cause }) => cause))]).toEqual(['unapplied']);
    expect(lines(findings).join('\n')).toContain('tags_all.team: "platform" "platform"');
  });

  it('passes over a file that no fresh checkout has', () => {
    const { findings } = reviewed(readTestPlan('lifecycle.tofu'));

    expect(findings.map(({ address }) => address)).not.toContain('local_file.deleted_outside');
    expect(findings.length).toBeGreaterThan(0);
  });
});

it('gives each attribute of one resource its own cause', () => {
  const findings = threeWays(
    { size: 1, tags: { a: 'x' }, etag: 'e1', both: 1, same: 1 },
    { size: 2, tags: { a: 'x' }, etag: 'e2', both: 2, same: 1 },
    { size: 1, tags: { a: 'y' }, etag: 'e2', both: 3, same: 1 },
  );

  expect(lines(findings)).toEqual([
    'a.b outside both: 1 2 3',
    'a.b outside size: 1 2 1',
    'a.b unapplied tags.a: "x" "x" "y"',
    'a.b unrecorded etag: "e1" "e2" "e2"',
  ]);
});

it('reports drift in a plan without changes', () => {
  expect(lines(threeWays({ on: true }, { on: false }, { on: false }))).toEqual([
    'a.b unrecorded on: true false false',
  ]);
});

it('is silent on empty values, reordered sets and reformatted JSON', () => {
  const found = { tags: {}, list: [], set: ['b', 'a'], policy: '{ "b": 2, "a": 1 }' };
  const recorded = { tags: null, list: null, set: ['a', 'b'], policy: '{"a":1,"b":2}' };

  expect(threeWays(recorded, found, found)).toEqual([]);
});

it.each([
  ['another resource attaches', ['read'], []],
  ['someone attached', ['read', 'admin'], ['unrecorded']],
])('judges a policy that %s by who manages it', (_, policies, expected) => {
  const same = (address, values) => change(address, 'no-op', values, values);
  const role = { id: 'worker', policies };

  const findings = driftOf({
    resource_drift: [change('a.role', 'update', { ...role, policies: [] }, role)],
    resource_changes: [
      same('a.role', role),
      same('a.attachment', { role: 'worker', policy: 'read' }),
      same('a.policy', { id: 'admin' }),
    ],
  });

  expect(findings.map(({ cause }) => cause)).toEqual(expected);
});

it('reports an order that the plan restores', () => {
  const [first, second] = [{ dns: ['a', 'b'] }, { dns: ['b', 'a'] }];

  expect(threeWays(first, second, first)).toMatchObject([{ cause: 'outside' }]);
});

it('hides a value that only the record of the drift marks, with its keys', () => {
  const [old, found] = [{ secret: { key1: 'hunter-one' } }, { secret: { key2: 'hunter-two' } }];

  const findings = threeWays(old, found, old, { after_sensitive: { secret: true } });

  expect(lines(findings)).toEqual(['a.b outside secret: sensitive sensitive sensitive']);
});

it('blames a deleted object for the changes that only follow from it', () => {
  const findings = driftOf({
    resource_drift: [change('a.net', 'delete', { id: '1' }, null)],
    resource_changes: [
      change('a.net', 'create', null, {}, { after_unknown: { id: true } }),
      change('a.host', 'update', { net: '1' }, {}, { after_unknown: { net: true } }),
    ],
    output_changes: { net: { actions: ['update'], before: '1', after_unknown: true } },
    configuration: {
      root_module: {
        resources: [
          { address: 'a.net' },
          { address: 'a.host', expressions: { net: { references: ['a.net.id', 'a.net'] } } },
        ],
      },
    },
  });

  expect(findings).toMatchObject([
    { address: 'a.net', cause: 'outside', gone: true, action: 'create' },
    { address: 'a.host', cause: 'outside', follows: 'a.net' },
  ]);
});

it.each([
  ['an output', { output_changes: { a: { actions: ['update'], before: 1, after: 2 } } }],
  ['a value that looks unset', { resource_changes: [change('a.b', 'update', {}, { on: false })] }],
])('does not call a plan clean that only changes %s', (_, parts) => {
  expect(driftOf(parts)).toMatchObject([{ cause: 'unapplied' }]);
});

describe('an open pull that was applied', () => {
  const { review } = reviewed(
    planOf({
      resource_changes: [
        change('a.made', 'create', null, { v: 1 }),
        change('a.removed', 'delete', { v: 1 }, null),
        change('a.edited', 'update', { v: 1, w: 1, x: 1 }, { v: 2, w: 2, x: 2 }),
        { ...change('a.new_name', 'no-op', {}, {}), previous_address: 'a.old_name' },
      ],
    }),
  );
  const explain = (parts) => lines(explainByPulls(driftOf(parts), [{ pull: 7, review }]));

  it('explains what the branch would undo, and nothing else', () => {
    const [recorded, actual] = [
      { v: 2, w: 2, x: 5, y: 1 },
      { v: 2, w: 9, x: 5, y: 1 },
    ];
    expect(
      explain({
        resource_drift: [change('a.edited', 'update', recorded, actual)],
        resource_changes: [
          change('a.edited', 'update', actual, { v: 1, w: 1, x: 1, y: 2 }),
          change('a.made', 'delete', { v: 1 }, null),
          change('a.removed', 'create', null, { v: 1 }),
          change('a.new_name', 'delete', {}, null),
          change('a.old_name', 'create', null, {}),
          change('a.other', 'delete', {}, null),
        ],
      }),
    ).toEqual([
      'a.edited outside w: 2 9 1',
      'a.edited open-pull #7 v: 2 2 1',
      'a.edited unapplied x: 5 5 1',
      'a.edited unapplied y: 1 1 2',
      'a.made open-pull #7',
      'a.removed open-pull #7',
      'a.new_name open-pull #7',
      'a.old_name open-pull #7',
      'a.other unapplied',
    ]);
  });

  it('does not explain a change in its own direction', () => {
    const resource_changes = [change('a.made', 'create', null, { v: 1 })];

    expect(explain({ resource_changes })).toEqual(['a.made unapplied']);
  });
});
