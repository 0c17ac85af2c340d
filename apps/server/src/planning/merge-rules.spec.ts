import { describe, expect, it } from 'vitest';
import { commitToPlan, lacksOnlyTheMerge, triggerOf } from './merge-rules.js';

const PLAN = {
  status: 'ready',
  voidedBy: null,
  args: [],
  operation: null,
  overrides: null,
  shapedBy: null,
  fingerprint: 'new',
};

function trigger(plan = {}, facts = {}) {
  const merged = {
    afterMerge: true,
    awaited: { shown: ['shown'], byCommand: ['cancelled'] },
    isApproved: false,
  };
  return triggerOf({ ...merged, ...facts, plan: { ...PLAN, ...plan } as any });
}

describe('a plan of a merged pull', () => {
  it('is applied unasked if the pull showed it, or someone has approved it since', () => {
    expect(trigger({ fingerprint: 'shown' })).toBe('gate');
    expect(trigger({}, { isApproved: true })).toBe('gate');
    expect(trigger()).toBe('command');
  });

  it('is never applied unasked where the project is applied before the merge', () => {
    expect(trigger({ fingerprint: 'shown' }, { afterMerge: false, isApproved: true })).toBe(
      'command',
    );
  });

  it.each([
    { args: ['-destroy'], shapedBy: 'alice' },
    { args: ['-target=a.b'], fingerprint: 'shown' },
    { projectKey: 'cancelled', fingerprint: 'shown' },
    { operation: { kind: 'state-rm', addresses: ['a.b'] } },
  ])('needs a command with %j', (plan) => {
    expect(trigger(plan, { isApproved: true })).toBe('command');
  });

  it('is made from the merged commit, or from the latest one that was applied', () => {
    const line = ['merged', 'second', 'third', 'tip'];

    expect(commitToPlan(line, new Set(['older']))).toBe('merged');
    expect(commitToPlan(line, new Set(['third', 'second']))).toBe('third');
  });
});

it('clears a plan for the merge only if the gate wants nothing else', () => {
  const merge = { kind: 'applies-after-merge' } as const;

  expect(lacksOnlyTheMerge([merge], false)).toBe(true);
  expect(lacksOnlyTheMerge([merge, { kind: 'policies-not-checked' }], true)).toBe(false);
  expect(lacksOnlyTheMerge([merge, { kind: 'plan-failed' }], false)).toBe(false);
  expect(lacksOnlyTheMerge([merge, { kind: 'plan-failed' }], true)).toBe(true);
});
