import { expect, it } from 'vitest';
import { Flood } from './flood.js';

function after(count, apartMs) {
  const clock = { now: 0 };
  const flood = new Flood(() => clock.now);
  for (let index = 0; index < count; index++) {
    clock.now += apartMs;
    flood.note();
  }
  return { flood, clock };
}

it('sees no flood in the webhooks of one push, or in 50 a second', () => {
  expect(after(5, 0).flood.isOn).toBe(false);
  expect(after(1000, 20).flood.isOn).toBe(false);
});

it('sees one soon at 100 a second', () => {
  expect(after(20, 10).flood.isOn).toBe(true);
});

it('outlasts a pause, and ends within a second of the longest flood', () => {
  const { flood, clock } = after(100_000, 1);
  clock.now += 500;
  expect(flood.isOn).toBe(true);
  clock.now += 500;
  expect(flood.isOn).toBe(false);
});
