import { expect, it } from 'vitest';
import { isLive } from './live-applies.js';

const TIMEOUT = 60;
const lost = (lastHeard) => ({ status: 'lost', endedAt: 100, leaseExpiresAt: lastHeard + TIMEOUT });

it.each([
  ['running', { status: 'running' }, 110, true],
  ['finished', { ...lost(105), status: 'finished' }, 110, false],
  ['lost in a restart, with its lease not yet run out', lost(95), 110, false],
  ['lost, but heard from since', lost(105), 110, true],
  ['lost, heard from, and silent again', lost(105), 200, false],
])('tells whether an apply is at work that is %s', (_, run, now, expected) => {
  expect(isLive(run, now, TIMEOUT)).toBe(expected);
});
