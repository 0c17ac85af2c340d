import { describe, expect, it } from 'vitest';
import { findPolicyBlockers, standingsOf, whyNoPolicyApprover } from './policies.js';

const rule = {
  users: ['Bob'],
  teams: [],
  approveCount: 1,
  preventSelfApprove: false,
  stickyItems: null,
};
const sticky = { stickyItems: (output) => output.match(/^FAIL.*/gm) ?? [] };
const failed = (output, rest = {}) => ({ set: 'cost', outcome: 'failed', output, ...rest });
const approval = (result, rest = {}) => ({ user: 'bob', fingerprint: 'same', result, ...rest });

function blockersOf(results, given, own = {}, mayApprove = () => true) {
  const policies = { sets: [{ name: 'cost', rule: { ...rule, ...own } }], defaultRule: rule };
  const plan = { fingerprint: 'same', policies: results };
  return findPolicyBlockers(standingsOf(plan, policies, given, mayApprove)).map(({ kind }) => kind);
}

describe('a failed policy set', () => {
  const result = failed('FAIL a');

  it('passes once an owner has approved that failure of that plan', () => {
    expect(blockersOf([result], [])).toEqual(['policy-failed']);
    expect(blockersOf([result], [approval(result)])).toEqual([]);
  });

  it.each([
    ['another plan', approval(result, { fingerprint: 'other' })],
    ['another failure', approval(failed('FAIL b'))],
    ['another set', approval({ ...result, set: 'security' })],
  ])('does not pass on an approval for %s', (_, given) => {
    expect(blockersOf([result], [given])).toEqual(['policy-failed']);
  });

  it('does not pass on the word of someone who may no longer approve', () => {
    expect(blockersOf([result], [approval(result)], {}, () => false)).toEqual(['policy-failed']);
  });

  it('counts each owner once', () => {
    const by = (...users) => users.map((user) => approval(result, { user }));
    expect(blockersOf([result], by('bob', 'BOB'), { approveCount: 2 })).toEqual(['policy-failed']);
    expect(blockersOf([result], by('bob', 'carol'), { approveCount: 2 })).toEqual([]);
  });
});

describe('a sticky approval', () => {
  const earlier = [approval(failed('FAIL a\nFAIL b\nWARN c'), { fingerprint: 'other' })];

  it.each([
    ['the same failures', failed('FAIL b\nFAIL a\nWARN d'), []],
    ['fewer failures', failed('FAIL b'), []],
    ['a new failure', failed('FAIL a\nFAIL z'), ['policy-failed']],
    ['an output that the pattern does not match', failed('denied'), ['policy-failed']],
    ['an output that is not whole', failed('FAIL a\n(redacted)', { cut: true }), ['policy-failed']],
    ['a set that could not run', failed('FAIL a', { outcome: 'error' }), ['policy-error']],
  ])('meets %s', (_, result, blockers) => {
    expect(blockersOf([result], earlier, sticky)).toEqual(blockers);
  });
});

it.each([[null], [[]], [[{ set: 'other', outcome: 'passed', output: '' }]]])(
  'blocks a plan whose results %j leave a set out',
  (results) => {
    expect(blockersOf(results, [])).toEqual(['policies-not-checked']);
  },
);

describe('who may approve a set', () => {
  const bob = { user: 'bob', canWrite: true, inTeam: true };
  const preventing = { preventSelfApprove: true };

  it.each([
    [{}, {}, null],
    [{ user: 'carol' }, {}, 'not-an-owner'],
    [{ user: 'carol' }, { teams: ['platform'] }, null],
    [{ user: 'carol', inTeam: false }, { teams: ['platform'] }, 'not-an-owner'],
    [{ inTeam: false }, { teams: ['platform'] }, null],
    [{ isAuthor: true }, {}, null],
    [{ isAuthor: true }, preventing, 'author'],
    [{ isPusher: true }, preventing, 'pusher'],
    [{ user: 'dan' }, { ...preventing, users: ['dan'] }, 'shaper'],
    [{ isBot: true }, {}, 'bot'],
    [{ canWrite: false }, {}, 'not-a-writer'],
  ])('%j under %j: %s', (person, own, why) => {
    expect(whyNoPolicyApprover({ ...bob, ...person }, { ...rule, ...own }, 'Dan')).toBe(why);
  });
});
