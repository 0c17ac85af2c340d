import { describe, expect, it } from 'vitest';
import { desiredStatuses } from './desired-statuses.js';

const counts = { add: 1, change: 0, destroy: 0, import: 0, forget: 0 };
const ready = {
  status: 'ready',
  voidedBy: null,
  preview: false,
  args: [],
  commentId: 5,
  counts,
  apply: null,
};
const unchanged = { ...ready, status: 'no-changes' };
const spent = (outcome) => ({ ...ready, status: 'spent', apply: outcome && { outcome } });

function statusesOf(plans, rest = {}) {
  const projects = plans.map((plan, n) => ({
    project: { dir: `p${n}`, workspace: 'default', name: null },
    plan,
    unresolved: plan?.unresolved ?? false,
    policies: plan?.standings,
  }));
  const facts = {
    statusName: 'atlantis',
    executableName: 'atlantis',
    linkTo: () => undefined,
    problem: null,
    wait: null,
    sentContexts: new Set(),
    projects,
    ...rest,
  };
  return Object.fromEntries(
    desiredStatuses(facts).map(({ context, state, description }) => [
      context,
      `${state}: ${description}`,
    ]),
  );
}

describe('atlantis/apply', () => {
  it.each([
    ['no project', [], 'success: 0/0 projects applied successfully.'],
    ['no changes', [unchanged], 'success: 1/1 projects up to date.'],
    [
      'all applied or unchanged',
      [spent('applied'), unchanged],
      'success: 1/2 projects applied successfully (1 up to date).',
    ],
    ['one left', [spent('applied'), ready], 'pending: 1/2 projects applied.'],
    ['one never planned', [spent('applied'), null], 'pending: 1/2 projects applied.'],
    ['one running', [spent('failed'), spent(null)], 'pending: Apply in progress...'],
    ['one failed', [spent('applied'), spent('unknown')], 'failure: 1/2 projects failed to apply.'],
    [
      'a targeted apply',
      [{ ...spent('applied'), args: ['-target=a.b'] }],
      'pending: 0/1 projects applied.',
    ],
    [
      'a targeted plan without changes',
      [{ ...unchanged, args: ['-target=a.b'] }],
      'pending: 0/1 projects applied.',
    ],
    [
      'a preview without changes',
      [{ ...unchanged, preview: true }],
      'pending: 0/1 projects applied.',
    ],
    [
      'an unlock after the apply',
      [{ ...spent('applied'), voidedBy: 'unlocked' }],
      'pending: 0/1 projects applied.',
    ],
    [
      'an unresolved project',
      [{ ...unchanged, unresolved: true }],
      'pending: 0/1 projects applied.',
    ],
  ])('with %s', (_, plans, expected) => {
    expect(statusesOf(plans)['atlantis/apply']).toBe(expected);
  });

  it('is not green for a pull whose projects cannot be found', () => {
    const statuses = statusesOf([], { problem: { kind: 'bad-config', message: '' } });

    expect(statuses['atlantis/apply']).toMatch(/^pending/);
    expect(statuses['atlantis/plan']).toMatch(/^failure/);
  });
});

describe('atlantis/plan', () => {
  it.each([
    [
      'a plan that is not published yet',
      [{ ...ready, commentId: null }],
      'pending: Plan in progress...',
    ],
    ['published plans', [ready, unchanged], 'success: 2/2 projects planned successfully.'],
    [
      'a failed plan',
      [ready, { ...ready, status: 'failed', counts: null }],
      'failure: 1/2 projects failed to plan.',
    ],
    [
      'an expired plan',
      [{ ...ready, voidedBy: 'expired' }],
      'pending: 0/1 projects planned. Comment "atlantis plan".',
    ],
  ])('with %s', (_, plans, expected) => {
    expect(statusesOf(plans)['atlantis/plan']).toBe(expected);
  });
});

it('overwrites statuses on the same commit that no longer hold', () => {
  const sentContexts = new Set(['atlantis/apply: p0/default', 'atlantis/plan: gone/default']);

  expect(statusesOf([ready], { sentContexts })).toMatchObject({
    'atlantis/apply: p0/default': 'pending: Not applied.',
    'atlantis/plan: gone/default': 'success: No longer part of this pull.',
  });
});

describe('atlantis/policy_check', () => {
  const checked = (outcome, approvers = []) => ({
    ...ready,
    standings: [{ set: 'cost', outcome, approvers, required: 1 }],
  });

  it.each([
    ['no project', [], 'success: 0/0 projects had policies checked successfully.'],
    [
      'an approved failure',
      [checked('passed'), checked('failed', ['bob'])],
      'success: 2/2 projects had policies checked successfully.',
    ],
    [
      'failures',
      [checked('passed'), checked('failed'), checked('error')],
      'failure: 2/3 projects failed policy checks.',
    ],
    [
      'an unpublished plan',
      [{ ...checked('passed'), commentId: null }],
      'pending: Policy_check in progress...',
    ],
    ['an unchecked plan', [ready], 'pending: 0/1 projects had policies checked successfully.'],
    [
      'spent approvals',
      [{ ...checked('failed'), ...spent('applied') }],
      'success: 1/1 projects had policies checked successfully.',
    ],
  ])('with %s', (_, plans, expected) => {
    expect(statusesOf(plans, { checksPolicies: true })['atlantis/policy_check']).toBe(expected);
  });

  it('is not sent where there are no policies', () => {
    expect(Object.keys(statusesOf([ready])).join()).not.toContain('policy');
  });
});
