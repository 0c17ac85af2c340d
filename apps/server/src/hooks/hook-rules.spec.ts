import { expect, it } from 'vitest';
import { stopsPull } from './hook-rules.js';

const run = (status, cause = null): any => ({
  status,
  cause,
  occasion: { when: 'pre', command: 'plan' },
});

it.each([
  ['a first failure', [run('failed')], false],
  ['a failure on every base', [run('failed'), run('failed')], false],
  ['a failure on a new base', [run('succeeded'), run('failed'), run('waiting')], true],
  [
    'one that a plan command met',
    [run('succeeded'), run('failed', 'plan:1'), run('failed')],
    false,
  ],
  ['a cancelled run', [run('broken')], true],
  ['a success after one', [run('broken'), run('succeeded')], false],
])('decides whether %s stops the pull', (_, runs, stops) => {
  expect(stopsPull(runs, false)).toBe(stops);
});

it('stops at any failure if the server is set to', () => {
  expect(stopsPull([run('failed')], true)).toBe(true);
});
