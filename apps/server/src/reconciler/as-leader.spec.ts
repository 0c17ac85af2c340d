import { expect, it } from 'vitest';
import { asLeader } from './as-leader.js';

it('works at once on becoming the leader, then at its own pace, and never as a follower', async () => {
  const roles = 'ffLLLLfLL'.split('');
  const passes = [];
  let tick = 0;
  const { pauseMs, look } = asLeader(async () => void passes.push(tick), {
    pauseMs: 12_000,
    tickMs: 5000,
    isLeader: () => roles[tick] === 'L',
  });

  for (; tick < roles.length; tick++) await look();

  expect(pauseMs).toBe(4000);
  expect(passes).toEqual([2, 5, 7]);
});
