import { expect, it } from 'vitest';
import { findMocked } from './mock-outputs.js';

const REAL = JSON.stringify({ id: { value: 'real' }, tags: { value: { a: 1 } } });
const merging = (strategy, mocks) => ({
  mock_outputs_merge_strategy_with_state: strategy,
  mock_outputs: mocks,
});

it.each([
  ['has no outputs', {}, '{}', true],
  ['has outputs', { mock_outputs: { other: 1 } }, REAL, false],
  ['lacks one that is merged in', merging('shallow', { other: 1 }), REAL, true],
  ['has all that would be merged in', merging('shallow', { tags: { b: 1 } }), REAL, false],
  ['lacks a nested one', merging('deep_map_only', { tags: { b: 1 } }), REAL, true],
  [
    'is merged the old way',
    { mock_outputs_merge_with_state: true, mock_outputs: { b: 1 } },
    REAL,
    true,
  ],
  ['is skipped', { skip: true }, REAL, true],
  ['was not read through the engine', {}, null, true],
  ['is skipped and has no mocks', { skip: true, mock_outputs: null }, null, false],
  ['is disabled', { enabled: false }, null, false],
])('a dependency that %s', (_name, block, outputs, isMocked) => {
  const net = { config_path: '../net', mock_outputs: { id: 'mock' }, ...block };
  const read = new Map(outputs === null ? [] : [['net', outputs]]);
  expect(findMocked({ dependency: { net } }, read, { repo: '/r', unit: '/r/app' })).toEqual(
    isMocked ? ['net'] : [],
  );
});
