import { expect, it } from 'vitest';
import { explainBlock } from './merge-obstacles.js';
import { protectionRule, rulesetRule } from './merge-rules.js';

const OWN = { checks: [{ context: 'atlantis/apply', appId: null }] };
const NOTHING = { repo: { id: 1, name: 'acme/infra' }, headSha: 'b', checks: [], reviews: [] };

const explain = (rules, facts = {}) =>
  explainBlock(
    { ...NOTHING, reviewDecision: null, rules: [OWN, ...rules], ...facts } as never,
    (context) => context === 'atlantis/apply',
  );
const check = (name, more = {}) => ({
  name,
  passed: true,
  isRequired: false,
  appId: null,
  workflow: null,
  ...more,
});
const approval = { standing: 'stands', byWriter: true, verdict: 'approved', commitSha: 'a' };

it('keeps a block that our own status does not explain', () => {
  expect(explain([])).toEqual([]);
  expect(explain([], { checks: [check('atlantis/apply')] })).toEqual([
    { kind: 'forge-says', state: 'blocked' },
  ]);
});

it('takes a merge queue as the reason for a block, once all else is met', () => {
  const facts = { checks: [check('atlantis/apply')], hasQueue: true };

  expect(explain([], facts)).toEqual([]);
  expect(explain([{ checks: [{ context: 'ci', appId: null }] }], facts)).toEqual([
    { kind: 'check', context: 'ci' },
  ]);
});

it.each([
  ['has not reported', []],
  ['comes from another App', [check('ci', { appId: 6 })]],
  ['is a status that GitHub does not count', [check('ci')]],
  [
    'passed as a run but not as a status',
    [check('ci', { appId: 5 }), check('ci', { passed: false, isRequired: true })],
  ],
])('waits for a required check that %s', (_name, checks) => {
  const rules = [{ checks: [{ context: 'ci', appId: 5 }] }];

  expect(explain(rules, { checks })).toEqual([{ kind: 'check', context: 'ci' }]);
  expect(explain(rules, { checks: [check('ci', { appId: 5 })] })).toEqual([]);
});

it.each([
  { type: 'code_scanning', parameters: {} },
  { type: 'something_new' },
  { type: 'pull_request', parameters: { of: 'a new shape' } },
])('stays blocked by a $type rule that it cannot judge', (rule) => {
  expect(explain([rulesetRule.parse(rule)])).toEqual([
    { kind: 'forge-says', state: expect.stringContaining(rule.type) },
  ]);
});

it('stays blocked by required deployments that an administrator sees', () => {
  const rule = protectionRule.parse({
    requiredApprovingReviewCount: null,
    requiresCodeOwnerReviews: false,
    requiresConversationResolution: false,
    requiresSignatures: false,
    requiresDeployments: true,
  });

  expect(explain([rule])).toMatchObject([{ state: expect.stringContaining('deployments') }]);
});

it.each([
  [{ count: 1 }, {}, []],
  [{ count: 2 }, { reviewDecision: 'APPROVED' }, ['reviews-missing']],
  [{ count: 1 }, { reviews: [{ ...approval, byWriter: false }] }, ['reviews-missing']],
  [{}, { reviews: [{ ...approval, verdict: 'changes-requested' }] }, ['changes-requested']],
  [{ byCodeOwners: true }, { awaitsCodeOwner: true }, ['reviews-missing']],
  [{ ofLastPush: true }, {}, ['reviews-missing']],
  [{ ofLastPush: true }, { headSha: 'a' }, []],
  [{ byTeams: true }, {}, ['reviews-missing']],
  [{ byTeams: true }, { reviewDecision: 'APPROVED' }, []],
])('judges the review rule %j with %j', (asked, facts, kinds) => {
  const found = explain([{ reviews: { count: 0, ...asked } }], { reviews: [approval], ...facts });

  expect(found.map(({ kind }) => kind)).toEqual(kinds);
});
