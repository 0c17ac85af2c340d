import { expect, it } from 'vitest';
import { pullStatuses } from './pull-statuses';

it('counts the projects in each state', () => {
  const ready = { plan: { status: 'ready' } };
  const projects = [ready, { plan: null, applied: true }, ready];

  const statuses = pullStatuses({ problem: null, waitsFor: [], projects });

  expect(statuses.map(({ label }) => label)).toEqual(['Planned × 2', 'Applied × 1']);
});
