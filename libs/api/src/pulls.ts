import { z } from 'zod';
import { pageOf, paging, projectRef, prose, pullRef } from './common.js';
import type { Endpoint } from './endpoint.js';
import { planSummary } from './plans.js';

const pull = pullRef
  .extend({
    problem: prose.nullable().describe('why it cannot be planned'),
    waitsFor: z.array(z.object({ project: projectRef, holder: pullRef, place: z.int() })),
    projects: z.array(
      z.object({ project: projectRef, applied: z.boolean(), plan: planSummary.nullable() }),
    ),
  })
  .meta({ id: 'Pull' });

const inboxItem = z
  .object({
    kind: z.enum([
      'to-approve',
      'to-apply',
      'planning',
      'applying',
      'outcome-unknown',
      'state-rescued',
      'apply-failed',
      'applied-not-merged',
      'merged-not-applied',
    ]),
    pull: pullRef,
    project: projectRef,
    plan: planSummary.nullable(),
    runId: z.string().nullable(),
  })
  .meta({ id: 'InboxItem' });

export const pullEndpoints = {
  listInbox: {
    method: 'get',
    path: 'inbox',
    summary: 'List what waits for the caller, what runs, or what needs attention',
    permission: 'read',
    query: z.object({ section: z.enum(['waiting', 'running', 'attention']), ...paging }),
    response: pageOf(inboxItem).extend({ total: z.int() }),
  },
  listPulls: {
    method: 'get',
    path: 'pulls',
    summary: 'List open pulls, and merged ones that await their apply',
    permission: 'read',
    query: z.object(paging),
    response: pageOf(pull),
  },
  getPull: {
    method: 'get',
    path: 'pulls/:id',
    summary: 'Read a pull, with its projects and their latest plans',
    permission: 'read',
    params: z.object({ id: z.string().max(1000) }),
    response: pull,
  },
} as const satisfies Record<string, Endpoint>;
