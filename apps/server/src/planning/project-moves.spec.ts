import { describe, expect, it } from 'vitest';
import { staysInPull, whyReplan } from './project-moves.js';

const basis = {
  headSha: 'a1',
  baseBranch: 'main',
  interruptionId: '0',
  inputsDigest: 'inputs',
  configDigest: 'config',
  stateVersion: 2,
  dependencyVersions: { net: 4 },
};
const spent = (outcome) => ({
  status: 'spent',
  apply: { outcome, completed: [], stateRescued: false },
});
const [base, config, state, dependency] = [
  { inputsDigest: 'moved' },
  { configDigest: 'other' },
  { stateVersion: 4 },
  { dependencyVersions: { net: 6 } },
];

describe('planning again unasked', () => {
  it.each([
    ['nothing changed', {}, {}, {}, null],
    ['the base changed its inputs', {}, base, {}, 'base'],
    ['the config changed', {}, config, {}, 'config'],
    ['the state was written', {}, state, {}, 'state'],
    ['a dependency was applied', {}, dependency, {}, 'dependency'],
    [
      'it was destroyed, and then its dependency',
      { ...spent('applied'), args: ['-destroy'] },
      dependency,
      {},
      null,
    ],
    ['the base may have mended a failed plan', { status: 'failed' }, base, {}, 'base'],
    ['a preview has its locks', { preview: true }, {}, {}, 'lock'],
    ['an expired preview has its locks', { preview: true, voidedBy: 'expired' }, {}, {}, 'lock'],
    ["the lock's holder applied", { preview: true }, state, { waitsForLocks: true }, null],
    ['a restore voided it', { voidedBy: 'restored' }, base, {}, null],
    ['it was unlocked', { voidedBy: 'unlocked' }, base, {}, null],
    ['it was cancelled', { status: 'cancelled' }, base, {}, null],
    ['it expired', { voidedBy: 'expired' }, base, {}, null],
    [
      'an expired "no changes" is outdated',
      { status: 'no-changes', voidedBy: 'expired' },
      base,
      {},
      'base',
    ],
    [
      'an expired "no changes" has lost its state',
      { status: 'no-changes', voidedBy: 'expired' },
      state,
      {},
      'state',
    ],
    ['its own apply wrote the state', spent('applied'), state, {}, null],
    ['its apply failed', spent('failed'), state, {}, null],
    ['the base changed what was applied', spent('applied'), base, {}, 'base'],
    ['the engine found it stale', spent('stale-state'), state, {}, 'state'],
    ['its apply is unresolved', spent('unknown'), state, { unresolved: true }, null],
    ['its apply was resolved', spent('unknown'), state, {}, 'resolved'],
  ])('when %s', (_, plan, current, rest, cause) => {
    const facts = {
      plan: { status: 'ready', voidedBy: null, preview: false, basis, apply: null, ...plan },
      current: { ...basis, ...current },
      waitsForLocks: false,
      unresolved: false,
      ...rest,
    };

    expect(whyReplan(facts)).toBe(cause);
  });
});

describe('a project that the pull no longer changes', () => {
  it.each([
    [{}, false],
    [{ requested: true }, true],
    [{ applied: 'yes' }, true],
    [{ applied: 'yes', directoryIsGone: true }, true],
    [{ applied: 'destroyed' }, true],
    [{ applied: 'destroyed', directoryIsGone: true }, false],
  ])('given %j, stays: %s', (facts, stays) => {
    const unchanged = { changed: false, requested: false, applied: 'no', directoryIsGone: false };

    expect(staysInPull({ ...unchanged, ...facts })).toBe(stays);
  });
});
