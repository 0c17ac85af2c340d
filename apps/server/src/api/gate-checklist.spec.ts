import { expect, it } from 'vitest';
import { checklist } from './gate-checklist.js';

function idsWith(status, ...kinds) {
  const checks = checklist(
    kinds.map((kind) => ({ kind })),
    ({ kind }) => kind,
  );
  return checks.filter((check) => check.status === status).map(({ id }) => id);
}

it('blocks only the checks that a blocker belongs to', () => {
  expect(idsWith('blocked')).toEqual([]);
  expect(idsWith('blocked', 'stale-base', 'not-approved', 'frozen')).toEqual([
    'approved',
    'current',
    'allowed',
  ]);
});

it('never shows as passed what the gate did not get to', () => {
  expect(idsWith('passed', 'planning')).toEqual(['resolved', 'allowed']);
  expect(idsWith('passed', 'unreadable')).toEqual([]);
  expect(idsWith('not-checked', 'pull-closed')).toEqual(['current']);
});

it('keeps hazards apart from approvals', () => {
  for (const kind of ['hazard-not-accepted', 'hazard-blocked', 'not-reviewed'])
    expect(idsWith('blocked', kind)).toEqual(['hazards']);
});

it('has a check for policies only where there are any', () => {
  expect(idsWith('blocked', 'policy-failed')).toEqual(['policies']);
  expect(checklist([], String, true).map(({ id }) => id)).toContain('policies');
  expect(idsWith('passed')).not.toContain('policies');
});
