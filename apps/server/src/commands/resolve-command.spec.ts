import 'reflect-metadata';
import { expect, it, vi } from 'vitest';
import { Run } from '../runs/run.entity.js';
import { ResolveCommand } from './resolve-command.js';

const LEASE = 60;

/** Resolves, at 110, a project whose apply was given up at 100. */
async function resolve(lastHeard) {
  const run = { id: 'run', planId: 'plan', status: 'lost', endedAt: 100 };
  const record = { key: 'app', dir: 'app', openRunId: 'run', lastPullNumber: 1 };
  const tx = {
    findBy: async (entity) =>
      entity === Run
        ? [{ ...run, leaseExpiresAt: lastHeard + LEASE }]
        : [{ id: 'plan', projectKey: 'app', operation: null }],
  };
  const endAccess = vi.fn();
  const command = new ResolveCommand(
    { members: async () => [] },
    { listUnresolved: async () => [record], resolve: vi.fn() },
    { wasToldBefore: async () => true },
    { endAccess },
    { announceStateChange: vi.fn() },
    { record: vi.fn() },
    { now: () => 110, settings: { leaseTimeoutMs: LEASE } },
  );
  const selector = {};
  const request = { view: { number: 1 }, command: { selector }, origin: {}, commentId: 2 };
  return { notice: await command.run(tx, request), endAccess };
}

it('frees the state lock of a lost apply', async () => {
  const { notice, endAccess } = await resolve(40);

  expect(notice.kind).toBe('resolved');
  expect(endAccess).toHaveBeenCalledOnce();
});

it('leaves it to an apply whose worker has been heard from since', async () => {
  const { notice, endAccess } = await resolve(105);

  expect(notice.message).toContain('is still at work');
  expect(endAccess).not.toHaveBeenCalled();
});
