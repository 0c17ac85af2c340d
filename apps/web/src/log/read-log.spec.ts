import { expect, it } from 'vitest';
import { isBehind, readOn } from './read-log';

const serving = (edition, lines) => async (from, limit) => ({
  edition,
  lines: lines.slice(from, from + limit),
  total: lines.length,
  complete: false,
});

it('goes on from the last line that it has', async () => {
  const first = await readOn(undefined, serving('live', ['a']));

  const log = await readOn(first, serving('live', ['changed', 'b']));

  expect(log.lines).toEqual(['a', 'b']);
});

it('starts over when the final log replaces the live one', async () => {
  const live = await readOn(undefined, serving('live', ['a', 'b', 'c']));

  const log = await readOn(live, serving('final', ['x']));

  expect(log).toMatchObject({ edition: 'final', lines: ['x'] });
});

it('shows the start of a long log first, then catches up', async () => {
  const lines = Array.from({ length: 100_000 }, (_, index) => String(index));
  let log = await readOn(undefined, serving('final', lines));
  expect(log.lines).toHaveLength(1000);

  while (isBehind(log)) log = await readOn(log, serving('final', lines));

  expect(log.lines).toEqual(lines);
});
