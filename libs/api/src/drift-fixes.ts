import { z } from 'zod';
import { byId, byLongId, pageOf, paging, projectRef, prose, time } from './common.js';
import type { Endpoint } from './endpoint.js';

const kind = z
  .enum(['revert', 'record'])
  .describe('`revert`: a plan of the default branch; `record`: a refresh-only plan');
const ending = z.enum(['applied', 'unchanged', 'expired', 'withdrawn']);

export type FixKind = z.output<typeof kind>;
export type FixEnding = z.output<typeof ending>;

export const driftFix = z
  .object({
    id: z.string().describe('also for /pulls/{id}, once it has been looked at'),
    repo: z.string(),
    number: z.int().describe('negative: -3 is "Drift fix 3"'),
    title: z.string(),
    kind,
    project: projectRef,
    projectId: z.string(),
    author: z.string(),
    branch: z.string(),
    warnings: z.array(prose).describe('what its plan does beyond the fix'),
    planId: z.string().nullable().describe('its latest plan'),
    createdAt: time,
    expiresAt: time,
    ending: ending.nullable().describe('null while it is open'),
    endedAt: time.nullable(),
  })
  .meta({ id: 'DriftFix' });

export const driftFixEndpoints = {
  getDriftWaysOut: {
    method: 'get',
    path: 'drift/checks/:id/fixes',
    summary: "Read which fixes a drift check's findings call for, and what else each would do",
    permission: 'read',
    params: byId,
    response: z.object({
      offers: z.array(z.object({ kind, warnings: z.array(prose) })),
      whyNot: prose.nullable().describe('why the caller cannot start one now'),
    }),
  },
  startDriftFix: {
    method: 'post',
    path: 'drift/checks/:id/fixes',
    summary: "Plan a fix for a project's latest drift check, to be approved and applied as usual",
    permission: 'act',
    params: byId,
    body: z.object({ kind }),
    response: driftFix,
  },
  listDriftFixes: {
    method: 'get',
    path: 'drift/projects/:id/fixes',
    summary: "List a project's drift fixes, newest first",
    permission: 'read',
    params: byLongId,
    query: z.object(paging),
    response: pageOf(driftFix),
  },
  getDriftFix: {
    method: 'get',
    path: 'drift/fixes/:id',
    summary: 'Read a drift fix',
    permission: 'read',
    params: byLongId,
    response: driftFix.extend({ canWithdraw: z.boolean() }),
  },
  withdrawDriftFix: {
    method: 'post',
    path: 'drift/fixes/:id/withdraw',
    summary: 'End a drift fix, discard its plan and free its lock',
    permission: 'act',
    params: byLongId,
    response: driftFix,
  },
} as const satisfies Record<string, Endpoint>;
