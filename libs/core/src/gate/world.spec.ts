import { expect, it } from 'vitest';
import { judgeWorld, usableVerdict, WORLD_CHECK_LIFETIME_MS } from './world.js';

const change = (address, action = 'update') => ({ address, action, attributes: [] });
const planned = (fingerprint, resources, outputs = []) => ({
  fingerprint,
  changes: { resources, outputs },
});

it('passes a fresh plan with the same fingerprint', () => {
  expect(judgeWorld(planned('f', [change('a')]), planned('f', [change('a')]))).toEqual({
    kind: 'same',
  });
});

it('names what came, went and changed, but not what stayed', () => {
  const approved = planned('f', [change('gone'), change('other'), change('stays')]);
  const fresh = planned(
    'g',
    [change('new'), change('other', 'replace'), change('stays')],
    [{ path: 'url' }],
  );

  expect(judgeWorld(approved, fresh)).toEqual({
    kind: 'stale-world',
    addresses: ['gone', 'new', 'other', 'output.url'],
    count: 4,
  });
});

it('refuses a difference that the reviews hide, and a plan without a fingerprint', () => {
  const hidden = { kind: 'stale-world', addresses: [], count: 0 };

  expect(judgeWorld(planned('f', [change('a')]), planned('g', [change('a')]))).toEqual(hidden);
  expect(judgeWorld(planned(null, []), planned(null, []))).toEqual(hidden);
});

it('lets a pass grow old, but not a refusal', () => {
  const late = 1000 + WORLD_CHECK_LIFETIME_MS + 1;
  const pass = { verdict: { kind: 'same' }, endedAt: 1000 };
  const refusal = { verdict: { kind: 'world-unchecked', output: 'x' }, endedAt: 1000 };

  expect(usableVerdict(pass, late - 1)).toBe(pass.verdict);
  expect(usableVerdict(pass, late)).toBeNull();
  expect(usableVerdict(refusal, late)).toBe(refusal.verdict);
  expect(usableVerdict({ verdict: null, endedAt: null }, 0)).toBeNull();
});
