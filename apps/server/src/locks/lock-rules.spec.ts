import { describe, expect, it } from 'vitest';
import { decideLocks, describeWait, nextInLine } from './lock-rules.js';

const lock = (key, number, appliedUnder = false) => ({ key, number, appliedUnder });

describe('locks', () => {
  it('are taken all together or not at all', () => {
    const table = { locks: [lock('b', 1)], waiters: [] };

    expect(decideLocks(table, 2, ['a', 'b'])).toEqual({ waits: true, take: [], release: [] });
    expect(decideLocks(table, 2, ['a', 'c'])).toEqual({
      waits: false,
      take: ['a', 'c'],
      release: [],
    });
  });

  it('are given up by a holder that has to wait for more, unless it has applied under them', () => {
    const table = { locks: [lock('a', 1), lock('b', 1, true), lock('c', 2)], waiters: [] };

    expect(decideLocks(table, 1, ['a', 'b', 'c'])).toEqual({
      waits: true,
      take: [],
      release: ['a'],
    });
    expect(decideLocks(table, 1, [])).toEqual({ waits: false, take: [], release: ['a'] });
  });

  it('go to the earliest waiter that can have all it needs', () => {
    const waiters = [
      { number: 2, keys: ['a', 'b'] },
      { number: 4, keys: ['a'] },
      { number: 3, keys: ['a'] },
    ];

    expect(nextInLine({ locks: [lock('b', 1)], waiters })?.number).toBe(4);
    expect(nextInLine({ locks: [], waiters })?.number).toBe(2);
  });

  it('tell a waiter its place for each taken lock, not counting the holder', () => {
    const table = {
      locks: [lock('a', 1, true), lock('z', 9)],
      waiters: [
        { number: 1, keys: ['a', 'z'] },
        { number: 2, keys: ['a'] },
        { number: 3, keys: ['a', 'free'] },
      ],
    };

    expect(describeWait(table, 3)).toEqual({
      behind: [{ key: 'a', holder: 1, place: 2 }],
      deadlockWith: null,
    });
    expect(describeWait(table, 9)).toBeNull();
  });

  it('show a circle of waiting pulls to those in it, and not to those behind it', () => {
    const table = {
      locks: [lock('a', 1, true), lock('b', 2, true), lock('c', 3, true)],
      waiters: [
        { number: 1, keys: ['a', 'b'] },
        { number: 2, keys: ['b', 'c'] },
        { number: 3, keys: ['c', 'a'] },
        { number: 4, keys: ['a'] },
      ],
    };

    expect([1, 2, 3, 4].map((pull) => describeWait(table, pull)?.deadlockWith)).toEqual([
      2,
      3,
      1,
      null,
    ]);
  });
});
