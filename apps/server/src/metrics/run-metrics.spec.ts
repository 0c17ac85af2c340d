import 'reflect-metadata';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { Database } from '../database/database.js';
import { openDataSource } from '../database/open-database.js';
import { RunEvents } from '../runs/run-events.js';
import { RunMetrics } from './run-metrics.js';

it('counts only what commits, and the wait of a run only once', async () => {
  const database = new Database(await openDataSource(':memory:', []));
  onTestFinished(() => database.close());
  const events = new RunEvents(database, { logger: pino({ enabled: false }), now: () => 9000 });
  const { registry } = new RunMetrics(events);
  const queued = { phase: 'plan', status: 'queued', createdAt: 1000, startedAt: null };
  const tell = () => {
    events.claimed(queued, 'worker');
    events.claimed({ ...queued, startedAt: 2000 }, 'worker');
    events.ended({ ...queued, status: 'running', startedAt: 6000 }, 'failed');
    events.blocked([{ kind: 'preview' }]);
  };

  await database.transaction(async () => tell());
  const rolledBack = database.transaction(async () => {
    tell();
    throw new Error('Rolled back');
  });

  await expect(rolledBack).rejects.toThrow('Rolled back');
  expect((await registry.metrics()).split('\n')).toEqual(
    expect.arrayContaining([
      'planlock_queue_wait_seconds_sum{phase="plan"} 8',
      'planlock_run_duration_seconds_sum{phase="plan",outcome="failed"} 3',
      'planlock_apply_blockers_total{kind="preview"} 1',
    ]),
  );
});
