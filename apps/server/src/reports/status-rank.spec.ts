import { expect, it } from 'vitest';
import { rankOf } from './status-rank.js';

it.each([
  ['atlantis/apply', 'success', 'pending', true, 'withdrawal'],
  ['atlantis/apply', 'success', 'success', false, 'result'],
  ['atlantis/apply', 'unknown', 'pending', true, 'result'],
  ['atlantis/apply', 'nothing', 'pending', true, 'result'],
  ['atlantis/plan', 'pending', 'success', true, 'result'],
  ['atlantis/apply', 'pending', 'failure', false, 'result'],
  ['atlantis/plan', 'pending', 'pending', false, 'result'],
  ['atlantis/apply', 'pending', 'pending', true, 'progress'],
  ['atlantis/apply', 'failure', 'pending', true, 'progress'],
  ['atlantis/plan: app', 'success', 'pending', true, 'retraction'],
  ['atlantis/plan: app', 'unknown', 'failure', false, 'retraction'],
  ['atlantis/plan: app', 'pending', 'success', false, 'detail'],
  ['atlantis/plan: app', 'nothing', 'pending', true, 'progress'],
] as const)('ranks %s from %s to %s, busy: %s, as %s', (context, shown, state, isBusy, rank) => {
  const status = { context, state, description: '' };

  expect(rankOf(status, { statusName: 'atlantis', shown, isBusy })).toBe(rank);
});
