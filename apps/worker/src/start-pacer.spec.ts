import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { StartPacer } from './start-pacer.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it('starts one run for each core, and the next when one ends, fails or is past its start', async () => {
  const pacer = new StartPacer(2, 1000);
  const started = [];
  const runs = Array.from({ length: 6 }, () =>
    pacer.run(() => new Promise((resolve, reject) => started.push({ resolve, reject }))),
  );
  const startedAfter = (ms) => vi.advanceTimersByTimeAsync(ms).then(() => started.length);

  expect(await startedAfter(0)).toBe(2);
  started[0].resolve();
  await runs[0];
  expect(await startedAfter(0)).toBe(3);
  started[1].reject(new Error('broken'));
  await expect(runs[1]).rejects.toThrow('broken');
  expect(await startedAfter(999)).toBe(4);
  expect(await startedAfter(1)).toBe(6);
});

it('lets no run wait for one that has stepped aside', async () => {
  const pacer = new StartPacer(1, 1000);
  const next = vi.fn(async () => {});
  void pacer.run((stepAside) => new Promise(() => stepAside()));
  void pacer.run(next);

  await vi.advanceTimersByTimeAsync(0);

  expect(next).toHaveBeenCalledOnce();
});
