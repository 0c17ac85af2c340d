import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { sharedAnswer } from './shared-answer.js';

const TIMES = { timeoutMs: 3000, freshMs: 1000 };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it('asks once for all callers, and again when the answer is old', async () => {
  let asked = 0;
  const answer = sharedAnswer(async () => ++asked, TIMES);

  expect(await Promise.all([answer(), answer()])).toEqual([1, 1]);
  vi.advanceTimersByTime(999);
  expect(await answer()).toBe(1);
  vi.advanceTimersByTime(1);
  expect(await answer()).toBe(2);
});

it('gives up on an attempt that hangs, and later makes a new one', async () => {
  const replies = [new Promise(() => {}), Promise.resolve('back')];
  const answer = sharedAnswer(() => replies.shift(), TIMES);

  const hanging = answer();
  vi.advanceTimersByTime(3000);
  await expect(hanging).rejects.toThrow('No answer within 3000 ms');
  vi.advanceTimersByTime(1000);
  expect(await answer()).toBe('back');
});
