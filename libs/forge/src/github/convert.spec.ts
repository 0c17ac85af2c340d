import { expect, it } from 'vitest';
import { UnavailableError } from '#core/errors';
import { toHistory, toObstacles } from './convert.js';

const obstaclesOf = (state, draft = false) =>
  toObstacles({ state: 'open', mergeable_state: state, draft } as never);

it.each(['clean', 'unstable', 'has_hooks'])('lets a pull that is %s merge', (state) => {
  expect(obstaclesOf(state)).toEqual([]);
  expect(obstaclesOf(state, true)).toEqual([{ kind: 'draft' }]);
});

it.each([
  ['behind', { kind: 'outdated' }],
  ['blocked', { kind: 'forge-says', state: 'blocked' }],
  ['something-new', { kind: 'forge-says', state: 'something-new' }],
])('holds back a pull that is %s', (state, obstacle) => {
  expect(obstaclesOf(state)).toEqual([obstacle]);
});

it('asks for another try while the merge state is unknown', () => {
  expect(() => obstaclesOf('unknown')).toThrow(UnavailableError);
});

it('counts a base that GitHub changed by itself as an interruption', () => {
  const event = { id: 7, event: 'automatic_base_change_succeeded', actor: 'bob', commit_id: null };

  expect(toHistory([event]).interruptionId).not.toBe(toHistory([]).interruptionId);
});
