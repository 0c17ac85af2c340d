import { expect, it } from 'vitest';
import { freshLines, LIVE_LOG_FULL, MAX_RUN_SIZE } from './fresh-lines.js';

function logOf(batches, size = 0) {
  let extent = { received: 0, size, lines: [] };
  return batches.flatMap(([from, lines]) => (extent = freshLines(extent, from, lines)).lines);
}

it('takes each line once, and says when some never came', () => {
  const log = logOf([
    [0, ['a', 'b']],
    [0, ['a', 'b', 'c']],
    [0, ['a']],
    [5, ['f']],
  ]);

  expect(log).toEqual(['a', 'b', 'c', '(2 lines are missing.)', 'f']);
});

it('stops growing when the room is used up', () => {
  const batches = [
    [0, ['a', 'b'.repeat(100), 'c']],
    [3, ['d']],
  ];

  expect(logOf(batches, MAX_RUN_SIZE - 100)).toEqual(['a', LIVE_LOG_FULL]);
});

it('cuts a very long line', () => {
  expect(logOf([[0, ['x'.repeat(20_000)]]])).toEqual([`${'x'.repeat(16_000)}…`]);
});
