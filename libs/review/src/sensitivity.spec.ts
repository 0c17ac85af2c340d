import fc from 'fast-check';
import { expect, it } from 'vitest';
import { rateFindings } from '#core/hazard';
import { isTree, parseJson } from '#core/json';
import { readTestPlan, TEST_PLANS } from '../../../test/plans/test-plans.js';
import { reviewMarkdown } from './markdown/review-markdown.js';
import { Redactor } from './redactor.js';
import { reviewPlan } from './review-plan.js';

// The secrets are too short or too common to be scrubbed by value, so only the masks can hide them.
const SECRET = /Ж|54321/;
/** Left as they are, so that the rules still have something to find in a secret. */
const TRIGGERS = new Set(['*', 'Allow', '0.0.0.0/0', '::/0', 'ingress', 'tcp']);

const plans = TEST_PLANS.filter((name) => name.endsWith('.tofu')).map(readTestPlan);

function mapTree(tree, map) {
  return Array.isArray(tree)
    ? tree.map(map)
    : Object.fromEntries(Object.entries(tree).map(([key, member]) => [key, map(member, key)]));
}

/** Equal values give equal secrets, and others mostly do not, so renames and drift are still found. */
function secretLike(value) {
  if (typeof value === 'number') return 54321;
  if (isTree(value)) return mapTree(value, secretLike);
  if (typeof value !== 'string' || TRIGGERS.has(value)) return value;
  const document = parseJson(value);
  if (isTree(document)) return JSON.stringify({ Ж: 'Ж', ...secretLike(document) });
  return `Ж${(Buffer.from(value).reduce((sum, byte) => sum * 3 + byte, 0) % 1296).toString(36)}`.slice(
    0,
    3,
  );
}

/** The value with secrets at the places that `isMarked` picks, and its mask. */
function mark(value, isMarked, path) {
  if (path !== '' && isMarked(path)) return [secretLike(value), true];
  if (!isTree(value)) return [value, false];
  const marked = mapTree(value, (member, key) => mark(member, isMarked, `${path}.${key}`));
  return [mapTree(marked, ([member]) => member), mapTree(marked, ([, mask]) => mask)];
}

function withSecrets(plan, isMarked, sides) {
  const copy = structuredClone(plan);
  const resources = [...copy.resource_changes, ...copy.resource_drift].map(({ change }) => [
    change,
    '',
  ]);
  const outputs = Object.values(copy.output_changes).map((change) => [change, 'output']);
  for (const [change, root] of [...resources, ...outputs]) {
    for (const side of sides) {
      [change[side], change[`${side}_sensitive`]] = mark(change[side], isMarked, root);
    }
  }
  return copy;
}

/** All that the console, the comment and the command are made from. */
function everythingShown(plan) {
  const redactor = new Redactor();
  redactor.learnFromPlan(plan);
  const review = reviewPlan(plan, '', redactor);
  return JSON.stringify(review) + reviewMarkdown(review, rateFindings(review.findings, {}), true);
}

it('shows nothing that is marked sensitive, wherever in a real plan the marks are', () => {
  const sides = fc.constantFrom(['before', 'after'], ['before'], ['after']);
  const dice = fc.func(fc.noBias(fc.nat(11)));

  fc.assert(
    fc.property(fc.nat(plans.length - 1), sides, dice, fc.nat(6), (index, marked, roll, most) => {
      const plan = withSecrets(plans[index], (path) => roll(path) <= most, marked);

      const leak = new RegExp(`.{0,150}(?:${SECRET.source}).{0,50}`);
      const shown = everythingShown(plan);
      expect(SECRET.test(shown) ? leak.exec(shown)[0] : null).toBeNull();
    }),
    { numRuns: 150, endOnFailure: true },
  );
});

it('would show those very values without their marks', () => {
  const plan = withSecrets(readTestPlan('aws-hazards.tofu'), () => true, ['before', 'after']);
  for (const { change } of plan.resource_changes)
    change.before_sensitive = change.after_sensitive = {};

  expect(everythingShown(plan)).toMatch(SECRET);
});
