import { z } from 'zod';
import { applyOutcome, byId, changeAction, pageOf, paging, time } from './common.js';
import type { Endpoint } from './endpoint.js';
import { planSummary } from './plans.js';

export const run = z
  .object({
    id: z.string(),
    phase: z.enum(['plan', 'apply']),
    status: z.enum(['queued', 'running', 'finished', 'withdrawn', 'refused', 'lost']),
    outcome: applyOutcome.nullable().describe('of an apply that has ended'),
    stopRequested: z.boolean(),
    actor: z.string(),
    plan: planSummary,
    refusal: z.array(z.string()).describe('what blocked an apply when a worker claimed it'),
    createdAt: time,
    startedAt: time.nullable(),
    endedAt: time.nullable(),
  })
  .meta({ id: 'Run' });

export const runEndpoints = {
  listRuns: {
    method: 'get',
    path: 'runs',
    summary: 'List runs, newest first',
    permission: 'read',
    query: z.object({
      repo: z.string().optional(),
      project: z.string().optional(),
      phase: z.enum(['plan', 'apply']).optional(),
      ...paging,
    }),
    response: pageOf(run),
  },
  getRun: {
    method: 'get',
    path: 'runs/:id',
    summary: 'Read a run',
    permission: 'read',
    params: byId,
    response: run,
  },
  getRunLog: {
    method: 'get',
    path: 'runs/:id/log',
    summary: "Read a run's redacted log from a line on, also while it runs",
    permission: 'read',
    params: byId,
    query: z.object({
      from: z.coerce.number().int().min(0).default(0).describe('the number of lines to skip'),
      limit: z.coerce.number().int().min(1).max(20_000).default(2000),
    }),
    response: z.object({
      edition: z
        .string()
        .describe('when this changes, as the final log replaces the live one, read again from 0'),
      lines: z.array(z.string()),
      total: z.int(),
      complete: z.boolean().describe('this edition gets no more lines'),
    }),
  },
  getRunProgress: {
    method: 'get',
    path: 'runs/:id/progress',
    summary: 'List how far an apply is with each resource: failed, running, waiting, then done',
    permission: 'read',
    params: byId,
    query: z.object(paging),
    response: pageOf(
      z.object({
        address: z.string(),
        action: changeAction,
        status: z.enum(['waiting', 'running', 'done', 'failed']),
      }),
    ).extend({ total: z.int(), done: z.int() }),
  },
} as const satisfies Record<string, Endpoint>;
