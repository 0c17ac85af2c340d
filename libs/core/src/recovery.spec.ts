import { describe, expect, it } from 'vitest';
import { readRecovery } from './comment/read-recovery.js';
import { attributed } from './recovery.js';

describe('a lock', () => {
  const cutOff = [{ runId: 'r1', startedAt: 100_000, endedAt: 200_000 }];
  const takenAt = (ms) => ({ id: 'a', who: null, operation: null, since: new Date(ms).toJSON() });

  it('is put down to the run that was cut off only if it was taken during that run', () => {
    const origins = [50_000, 150_000, 250_000].map((ms) => attributed(takenAt(ms), { cutOff }));
    expect(origins.map(({ leftBy }) => leftBy?.runId)).toEqual([undefined, 'r1', undefined]);
  });

  it('keeps the origin that was found for its ID before', () => {
    const bare = { ...takenAt(0), since: null };
    const lock = { ...bare, leftBy: { runId: 'r0', certain: false } };
    expect(attributed(bare, { lock, cutOff })).toEqual(lock);
    expect(attributed({ ...bare, id: 'b' }, { lock, cutOff }).leftBy).toBeUndefined();
  });
});

it.each([
  [[], 'needs one of'],
  [['unlock'], "needs the lock's ID"],
  [['unlock', 'a', 'b'], 'and nothing more'],
  [['unlock', 'a;b'], "is not a lock's ID"],
  [['push', 'errored.tfstate'], 'does not expect `errored.tfstate`'],
])('explains what is wrong with recover %j', (words, message) => {
  expect(() => readRecovery(words)).toThrow(message);
});
