import { describe, expect, it } from 'vitest';
import { tallyApprovals } from './approvals.js';

const policy = { required: 1, allowSelf: false, teams: [], shapedBy: 'Carol' };
const bob = {
  user: 'bob',
  isAuthor: false,
  isPusher: false,
  isBot: false,
  canWrite: true,
  inTeam: true,
  requestsChanges: false,
};
const approval = (person = {}, rest = {}) => ({
  approver: { ...bob, ...person },
  coversPlan: true,
  standing: 'stands',
  accepts: [],
  ...rest,
});

describe('counting approvals', () => {
  it.each([
    ['author', approval({ isAuthor: true })],
    ['pusher', approval({ isPusher: true })],
    ['bot', approval({ isBot: true })],
    ['not-a-writer', approval({ canWrite: false })],
    ['not-in-team', approval({ inTeam: false })],
    ['requests-changes', approval({ requestsChanges: true })],
    ['requests-changes', approval({ requestsChanges: true }, { standing: 'superseded' })],
    ['dismissed', approval({}, { standing: 'dismissed' })],
    ['superseded', approval({}, { standing: 'superseded' })],
    ['other-commit', approval({}, { coversPlan: false, atOtherCommit: true })],
    ['other-plan', approval({}, { coversPlan: false })],
  ])('discounts one for the reason %s, with what it accepted', (why, given) => {
    const tally = tallyApprovals([{ ...given, accepts: ['state-moved'] }], policy);

    expect(tally).toEqual({ approvers: [], accepted: [], discounted: [{ user: 'bob', why }] });
  });

  it('discounts whoever shaped the plan', () => {
    const { discounted } = tallyApprovals([approval({ user: 'carol' })], policy);

    expect(discounted).toEqual([{ user: 'carol', why: 'shaper' }]);
  });

  it('counts a person once, and does not dwell on their earlier approvals', () => {
    const given = [
      approval({}, { coversPlan: false }),
      approval(),
      approval({}, { accepts: ['state-moved'] }),
    ];

    expect(tallyApprovals(given, policy)).toEqual({
      approvers: ['bob'],
      accepted: ['state-moved'],
      discounted: [],
    });
  });

  it.each([{ allowSelf: true }, { required: 0 }])(
    'counts the author but never the bot, given %j',
    (rule) => {
      const given = [
        approval({ isAuthor: true }),
        approval({ user: 'bot', isBot: true, isAuthor: true }),
      ];

      expect(tallyApprovals(given, { ...policy, ...rule }).approvers).toEqual(['bob']);
    },
  );
});
