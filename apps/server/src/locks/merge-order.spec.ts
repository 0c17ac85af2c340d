import { expect, it } from 'vitest';
import { decideLocks, mergesFirst, nextInLine } from './lock-rules.js';

const merges = [
  { number: 7, keys: ['app'] },
  { number: 3, keys: ['app', 'net'] },
];

it('has a later merge hand its locks to an earlier one', () => {
  const locks = [{ key: 'app', number: 3, appliedUnder: false }];

  expect(decideLocks({ locks, waiters: [], merges }, 3, ['app', 'net'])).toEqual({
    waits: true,
    take: [],
    release: ['app'],
  });
  expect(nextInLine({ locks: [], waiters: merges.toReversed(), merges })?.number).toBe(7);
});

it('lets a later merge finish once it has begun to apply, or the two would wait for ever', () => {
  const locks = [{ key: 'app', number: 3, appliedUnder: true }];

  expect(decideLocks({ locks, waiters: [], merges }, 3, ['app', 'net']).waits).toBe(false);
});

it('does not order merges that share no project', () => {
  expect(decideLocks({ locks: [], waiters: [], merges }, 3, ['net']).waits).toBe(false);
});

it('serves merged pulls first, in the order of their merges', () => {
  const queue = [1, 3, 2, 7].map((number) => ({ number }));

  expect(mergesFirst(queue, merges).map(({ number }) => number)).toEqual([7, 3, 1, 2]);
});
