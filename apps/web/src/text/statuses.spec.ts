import { expect, it } from 'vitest';
import { planStatus, runStatus } from './statuses';

it.each([
  [{ status: 'ready', preview: true }, 'Preview'],
  [{ status: 'ready', voidedBy: 'expired' }, 'Expired'],
  [{ status: 'spent', applyOutcome: null }, 'Applying'],
  [{ status: 'spent', applyOutcome: 'unknown', voidedBy: 'closed' }, 'Outcome unknown'],
])('calls the plan %j %s', (plan, label) => {
  expect(planStatus(plan).label).toBe(label);
});

it.each([
  [{ status: 'running', stopRequested: true }, 'Stopping'],
  [{ status: 'finished', plan: { status: 'failed' } }, 'Plan failed'],
  [{ status: 'lost', outcome: 'unknown' }, 'Outcome unknown'],
])('calls the run %j %s', (run, label) => {
  expect(runStatus(run).label).toBe(label);
});
