import { expect, it } from 'vitest';
import { waitForQuota, waitForWrite, withWrite } from './budget-rules.js';

const LIMITS = [
  { count: 80, perMs: 60_000 },
  { count: 500, perMs: 3_600_000 },
];
const burst = (count: number, at = 0) => Array(count).fill(at);

it.each([
  ['progress', 20],
  ['detail', 56],
  ['retraction', 72],
  ['result', 80],
] as const)('lets a %s out until %i writes are made in a minute', (rank, share) => {
  expect(waitForWrite(burst(share - 1), LIMITS, rank, 1000)).toBe(0);
  expect(waitForWrite(burst(share), LIMITS, rank, 1000)).toBe(64_000);
});

it('waits for the hour when the minute has room', () => {
  expect(waitForWrite(burst(500), LIMITS, 'result', 600_000)).toBe(3_005_000);
  expect(waitForWrite(burst(499), LIMITS, 'result', 600_000)).toBe(0);
});

it('gives every rank a turn under the smallest limit', () => {
  const limits = [{ count: 1, perMs: 1000 }];
  expect(waitForWrite([0], limits, 'progress', 0)).toBe(6000);
  expect(waitForWrite([0], limits, 'progress', 6000)).toBe(0);
});

it("forgets old writes, and keeps the order when another server's clock is ahead", () => {
  expect(withWrite([0, 10_000, 3_700_000], LIMITS, 3_606_000)).toEqual([
    10_000, 3_606_000, 3_700_000,
  ]);
});

it('keeps the last tenth of all requests for results', () => {
  const quota = { limit: 5000, remaining: 499, resetsAt: 9000 };
  expect(waitForQuota(quota, 'detail', 1000)).toBe(8000);
  expect(waitForQuota(quota, 'detail', 9001)).toBe(0);
  expect(waitForQuota({ ...quota, remaining: 500 }, 'progress', 1000)).toBe(0);
  expect(waitForQuota(quota, 'retraction', 1000)).toBe(0);
  expect(waitForQuota(quota, 'result', 1000)).toBe(0);
  expect(waitForQuota(quota, 'withdrawal', 1000)).toBe(0);
});
