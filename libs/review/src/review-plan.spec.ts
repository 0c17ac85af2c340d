import { expect, it } from 'vitest';
import { hasChanges } from './changes.js';
import { parsePlanJson } from './plan-json.js';
import { Redactor } from './redactor.js';
import { reviewPlan } from './review-plan.js';

const planOf = (parts) => parsePlanJson(JSON.stringify({ format_version: '1.2', ...parts }));
const resource = (address, actions, change = {}, rest = {}) => ({
  address,
  mode: 'managed',
  change: { actions, ...change },
  ...rest,
});

function review(parts, output = '') {
  const plan = planOf(parts);
  const redactor = new Redactor();
  redactor.learnFromPlan(plan);
  return reviewPlan(plan, output, redactor);
}

it('counts as the engines do, and keeps an action that it does not know', () => {
  const { counts, resources } = review({
    resource_changes: [
      resource('a.replaced', ['create', 'delete']),
      resource('a.imported', ['update'], { importing: { id: '1' } }),
      resource('a.moved', ['no-op'], {}, { previous_address: 'a.old' }),
      resource('a.forgotten', ['forget']),
      resource('a.untouched', ['no-op']),
      resource('data.a.b', ['read'], {}, { mode: 'data' }),
      resource('ephemeral.a.b', ['open'], {}, { mode: 'ephemeral' }),
      resource('a.novel', ['transmute']),
    ],
  });

  expect(counts).toEqual({ add: 1, change: 1, destroy: 1, import: 1, forget: 1 });
  expect(resources.map(({ action }) => action).join()).toBe(
    'replace,update,move,forget,read,unknown',
  );
});

it('takes a new output for a change, and drift for none', () => {
  expect(hasChanges(planOf({ output_changes: { id: { actions: ['create'] } } }))).toBe(true);
  expect(hasChanges(planOf({ resource_drift: [resource('a.b', ['update'])] }))).toBe(false);
});

it('scrubs marked values from text and addresses, wherever the plan holds them', () => {
  const change = {
    before: { keys: ['old-secret', 'public-value'] },
    before_sensitive: { keys: [true, false] },
    after: { nested: { key: 'new-secret' } },
    after_sensitive: true,
  };
  const read = { values: { key: 'read-secret' }, sensitive_values: { key: true } };

  const { text, resources } = review(
    {
      resource_changes: [resource('a.b["new-secret"]', ['update'], change)],
      prior_state: { values: { root_module: { child_modules: [{ resources: [read] }] } } },
    },
    'old-secret public-value new-secret read-secret',
  );

  expect(text).toBe('(redacted) public-value (redacted) (redacted)');
  expect(resources[0].address).toBe('a.b["(redacted)"]');
});

it('cuts progress and the trailer, and keeps warnings', () => {
  const output = `data.a.b["x: y"]: Reading...
a.b: Refreshing state... [id=1]

Plan: 1 to add, 0 to change, 0 to destroy.

Warning: Deprecated

─────────────

Saved the plan to: /planlock/repo/default.tfplan

To perform exactly these actions, run the following command to apply:
    tofu apply "/planlock/repo/default.tfplan"
`;

  expect(review({}, output).text).toBe(
    'Plan: 1 to add, 0 to change, 0 to destroy.\n\nWarning: Deprecated',
  );
});

it('takes a cut-off answer for no plan', () => {
  expect(parsePlanJson('{"format_version":"1.2","variables":{')).toBeNull();
});

it('follows a chain of unchanged resources that is longer than the call stack is deep', () => {
  const resources = Array.from({ length: 20_000 }, (_, n) => ({
    address: `a.n${n}`,
    expressions: { input: { references: [`a.n${n + 1}.id`, `a.n${n + 1}`] } },
  }));

  const { graph } = review({
    configuration: { root_module: { resources } },
    resource_changes: [resource('a.n0', ['update']), resource('a.n19999', ['update'])],
  });

  expect(graph.edges).toEqual([{ from: 'a.n0', to: 'a.n19999' }]);
});

it('keeps the graph small where one variable joins many resources to many others', () => {
  const names = Array.from({ length: 400 }, (_, n) => `a.n${n}`);
  const resources = names.map((address) => ({
    address,
    expressions: { all: { references: ['var.all'] } },
  }));
  const call = { expressions: { all: { references: names } }, module: { resources } };

  const { graph } = review({
    configuration: { root_module: { module_calls: { m: call } } },
    resource_changes: names.flatMap((name) => [
      resource(name, ['create']),
      resource(`module.m.${name}`, ['create']),
    ]),
  });

  expect(graph.edges).toHaveLength(400 * 25);
});

it('takes null for a key that is left out, and a missing type from the address', () => {
  const address = 'module.a["x.y"].aws_s3_bucket.logs["a.b"]';
  const nulls = { type: null, deposed: null, module_address: null, previous_address: null };

  const { findings, resources } = review({
    resource_changes: [resource(address, ['delete'], { replace_paths: null }, nulls)],
    resource_drift: null,
    output_changes: null,
    variables: null,
    configuration: null,
  });

  expect(findings.map(({ rule }) => rule)).toEqual(['data-loss', 'destroy']);
  expect(resources).toMatchObject([{ address, note: null }]);
});

it('does not say "no changes" of a plan that only invokes an action', () => {
  expect(hasChanges(planOf({ action_invocations: [{ address: 'action.a.b' }] }))).toBe(true);
});
