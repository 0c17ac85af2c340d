import { expect, it } from 'vitest';
import { hookStatuses } from './hook-statuses.js';

const run = (id, status, state, cause = null): any => ({
  id,
  status,
  cause,
  occasion: { when: 'pre' },
  verdicts: [{ description: 'Generate', state, text: state }],
});
const statusesOf = (...runs) => hookStatuses(runs, 'atlantis', (page, id) => `/${page}/${id}`);

it('keeps a verdict while a new base runs the hook again, but not when someone asked', () => {
  const done = run('a', 'succeeded', 'success');
  expect(statusesOf(done, run('b', 'waiting', 'pending'))).toEqual([
    {
      context: 'atlantis/pre_workflow_hook: Generate',
      state: 'success',
      description: 'success',
      targetUrl: '/hooks/a',
    },
  ]);
  expect(statusesOf(done, run('b', 'waiting', 'pending', 'plan:1'))).toMatchObject([
    { state: 'pending', targetUrl: '/hooks/b' },
  ]);
});
