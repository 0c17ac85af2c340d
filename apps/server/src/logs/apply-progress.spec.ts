import { expect, it } from 'vitest';
import { progressOf } from './apply-progress.js';

const RESOURCES = [
  { address: 'a.new', action: 'create' },
  { address: 'a.moved', action: 'move' },
  { address: 'a.swapped', action: 'replace' },
  { address: 'a.slow', action: 'update' },
];
const LOG = [
  'a.new: Creating...',
  'a.new: Creation complete after 1s',
  'a.swapped: Destruction complete after 0s',
  'a.slow: Modifying...',
  'a.new (local-exec): a.slow: Modifications complete after 0s',
];
const statuses = (ending) =>
  progressOf(RESOURCES, LOG, ending).map(({ address, status }) => `${address} ${status}`);

it('takes half a replacement for running', () => {
  expect(statuses(null)).toEqual([
    'a.swapped running',
    'a.slow running',
    'a.moved waiting',
    'a.new done',
  ]);
});

it('fails what an apply left unfinished, and believes its result over its log', () => {
  const completed = [{ address: 'a.slow', action: 'updated' }];

  expect(statuses({ outcome: 'failed', completed })).toEqual([
    'a.swapped failed',
    'a.moved waiting',
    'a.new done',
    'a.slow done',
  ]);
});

it('takes everything for done once the apply has succeeded', () => {
  expect(statuses({ outcome: 'applied', completed: [] })).toEqual(
    RESOURCES.map(({ address }) => `${address} done`),
  );
});
