import { expect, it } from 'vitest';
import { LIVE_LOG_FULL, LiveLines } from './live-lines.js';

it('takes each line once, and says when some never came', () => {
  const log = new LiveLines('live');

  log.append(0, ['a', 'b'], Infinity);
  log.append(0, ['a', 'b', 'c'], Infinity);
  log.append(0, ['a'], Infinity);
  log.append(5, ['f'], Infinity);

  expect(log.lines).toEqual(['a', 'b', 'c', '(2 lines are missing.)', 'f']);
});

it('stops growing when the room is used up', () => {
  const log = new LiveLines('live');

  log.append(0, ['a', 'b'.repeat(100), 'c'], 100);
  log.append(3, ['d'], Infinity);

  expect(log.lines).toEqual(['a', LIVE_LOG_FULL]);
});
