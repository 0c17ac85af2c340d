import { describe, expect, it } from 'vitest';
import { endingOf, type FixFacts } from './fix-rules.js';

const plan = (more: object = {}) =>
  ({
    status: 'ready',
    voidedBy: null,
    preview: false,
    apply: null,
    operation: null,
    ...more,
  }) as FixFacts['plans'][number];
const spent = (outcome: string, more = {}) =>
  plan({ status: 'spent', apply: { outcome }, ...more });
const ending = (facts: Partial<FixFacts>) =>
  endingOf({ plans: [plan()], applying: false, unresolved: false, overdue: false, ...facts });

describe('a drift fix', () => {
  it.each<[string, string, Partial<FixFacts>]>([
    ['applied', 'its plan is applied', { plans: [spent('applied')] }],
    ['applied', 'a push has replaced its applied plan', { plans: [plan(), spent('applied')] }],
    ['unchanged', 'its plan has no changes', { plans: [plan({ status: 'no-changes' })] }],
    ['withdrawn', 'its plan is discarded', { plans: [plan({ voidedBy: 'unlocked' })] }],
    ['expired', 'its time is up, even without a plan', { plans: [], overdue: true }],
    ['expired', 'a backup is restored', { plans: [plan({ voidedBy: 'restored' })] }],
  ])('ends as %s when %s', (expected, _, facts) => {
    expect(ending(facts)).toBe(expected);
  });

  it.each<[string, Partial<FixFacts>]>([
    ['it waits for approval', {}],
    ['only a preview has no changes', { plans: [plan({ status: 'no-changes', preview: true })] }],
    ['its apply has failed', { plans: [spent('failed')] }],
    [
      'it has only created its workspace',
      { plans: [spent('applied', { operation: { kind: 'create-workspace' } })] },
    ],
    ['it is applied past its time', { applying: true, overdue: true }],
    [
      'its apply is unresolved past its time',
      { plans: [spent('unknown')], unresolved: true, overdue: true },
    ],
  ])('goes on while %s', (_, facts) => {
    expect(ending(facts)).toBeNull();
  });
});
