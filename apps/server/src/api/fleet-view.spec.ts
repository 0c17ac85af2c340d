import { expect, it } from 'vitest';
import { viewNodes, viewPhases } from './fleet-view.js';

const MOMENT = { now: 100_000, leaseTimeoutMs: 60_000 };
const node = (id, role, more = {}) => ({
  id,
  role,
  poolSize: 4,
  startedAt: 0,
  seenAt: 90_000,
  leftAt: null,
  ...more,
});
const run = (phase, status, nodeId, createdAt = 0) => ({ phase, status, nodeId, createdAt });

it('counts neither a silent worker, nor one that left, nor a server without workers', () => {
  const nodes = [
    node('s', 'server', { poolSize: 0 }),
    node('p', 'plan'),
    node('silent', 'apply', { seenAt: 0 }),
    node('left', 'apply', { leftAt: 95_000 }),
  ];
  const runs = [
    run('plan', 'running', 'p'),
    run('apply', 'queued', null, 1000),
    run('apply', 'queued', null, 2000),
  ];

  expect(viewPhases(nodes, runs, MOMENT)).toEqual([
    { phase: 'plan', liveWorkers: 1, queued: 0, queuedSince: null },
    { phase: 'apply', liveWorkers: 0, queued: 2, queuedSince: '1970-01-01T00:00:01.000Z' },
  ]);
});

it('lists servers first and the live before the rest, with what each is busy with', () => {
  const nodes = [
    node('left', 'plan', { leftAt: 95_000 }),
    node('p', 'plan'),
    node('old', 'server', { seenAt: 0 }),
    node('s', 'server'),
  ];
  // A run that is queued again still names the worker that lost it.
  const runs = [run('apply', 'running', 's'), run('plan', 'queued', 'p')];

  expect(viewNodes(nodes, runs, MOMENT)).toMatchObject([
    {
      id: 's',
      status: 'live',
      leader: true,
      pools: [
        { phase: 'plan', busy: 0 },
        { phase: 'apply', busy: 1, size: 4 },
      ],
    },
    { id: 'old', status: 'silent', leader: false },
    { id: 'p', status: 'live', pools: [{ phase: 'plan', busy: 0 }] },
    { id: 'left', status: 'left' },
  ]);
});
