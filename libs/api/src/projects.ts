import { z } from 'zod';
import { action } from './actions.js';
import {
  applyOutcome,
  byLongId,
  pageOf,
  paging,
  projectRef,
  pullRef,
  reason,
  search,
  time,
} from './common.js';
import type { Endpoint } from './endpoint.js';

const project = projectRef
  .extend({
    id: z.string(),
    repo: z.string(),
    lockedBy: pullRef.nullable(),
    unresolved: z.enum(['outcome-unknown', 'state-rescued']).nullable(),
    lastApply: z
      .object({
        runId: z.string(),
        planId: z.string(),
        actor: z.string(),
        outcome: applyOutcome.nullable(),
        at: time,
      })
      .nullable(),
  })
  .meta({ id: 'Project' });

const lock = z
  .object({
    id: z.string().describe("the project's id"),
    project: projectRef,
    holder: pullRef,
    appliedUnder: z.boolean(),
    takenAt: time,
    queue: z.array(pullRef).describe('from the front'),
  })
  .meta({ id: 'Lock' });

const freeze = z
  .object({ frozen: z.object({ by: z.string(), reason: z.string(), since: time }).nullable() })
  .meta({ id: 'Freeze' });

export const projectEndpoints = {
  listProjects: {
    method: 'get',
    path: 'projects',
    summary: 'List the projects that have been planned',
    permission: 'read',
    query: z.object({ search, ...paging }),
    response: pageOf(project),
  },
  getProject: {
    method: 'get',
    path: 'projects/:id',
    summary: 'Read a project; its history is in /plans and /runs',
    permission: 'read',
    params: byLongId,
    response: project,
  },
  listLocks: {
    method: 'get',
    path: 'locks',
    summary: 'List locks with their queues',
    permission: 'read',
    query: z.object(paging),
    response: pageOf(lock),
  },
  releaseLock: {
    method: 'post',
    path: 'locks/:id/release',
    summary: 'Take a lock from the pull that holds it, and discard its plan',
    permission: 'admin',
    params: byLongId,
    body: z.object({ holder: z.int().describe('refused if another pull holds it by now'), reason }),
    response: action,
  },
  promoteWaiter: {
    method: 'post',
    path: 'locks/:id/promote',
    summary: "Move a waiting pull to the front of its repository's queue",
    permission: 'admin',
    params: byLongId,
    body: z.object({ pull: z.int(), reason }),
    response: lock,
  },
  getFreeze: {
    method: 'get',
    path: 'freeze',
    summary: 'Read whether applies are frozen',
    permission: 'read',
    response: freeze,
  },
  setFreeze: {
    method: 'put',
    path: 'freeze',
    summary: 'Freeze or unfreeze all applies; those that are running finish',
    permission: 'admin',
    body: z.object({ frozen: z.boolean(), reason }),
    response: freeze,
  },
} as const satisfies Record<string, Endpoint>;
