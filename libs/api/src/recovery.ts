import { z } from 'zod';
import { LOCK_ID } from '#core/recovery';
import { action } from './actions.js';
import { byId, pullRef, time } from './common.js';
import type { Endpoint } from './endpoint.js';

const stateLock = z
  .object({
    id: z.string(),
    who: z.string().nullable(),
    operation: z.string().nullable(),
    since: time.nullable(),
    leftBy: z
      .object({ runId: z.string(), certain: z.boolean() })
      .nullable()
      .describe("the apply of Planlock's that was cut off while it held the lock"),
  })
  .meta({ id: 'StateLock' });

const recovery = z
  .object({
    tainted: z.array(z.string()).nullable().describe('null if the state was not read'),
    unrecorded: z.array(z.string()).describe('reported as created, but not in the state'),
    done: z.int().describe('how many steps the engine reported as done'),
    remaining: z.int().nullable().describe('how many planned changes were not reported as done'),
    unresolved: z
      .object({
        cause: z.enum(['outcome-unknown', 'state-rescued']),
        runId: z.string(),
        planId: z.string().describe('for /plans/{id}/resolve'),
      })
      .nullable(),
    lockStatus: z
      .enum(['held', 'free', 'unknown'])
      .describe('as last seen; `unknown` also once a later apply has taken over'),
    lock: stateLock.nullable(),
    via: z
      .object({
        planId: z.string().describe('for /plans/{id}/recover'),
        pull: pullRef,
        isRecovery: z.boolean().describe('that plan is a recovery that has yet to be applied'),
      })
      .nullable()
      .describe("the project's plan in an open pull request, which a recovery would replace"),
  })
  .meta({ id: 'Recovery' });

export const recoveryEndpoints = {
  getRunRecovery: {
    method: 'get',
    path: 'runs/:id/recovery',
    summary: 'Read what an apply has left behind, and the ways out',
    permission: 'read',
    params: byId,
    response: recovery,
  },
  recoverPlan: {
    method: 'post',
    path: 'plans/:id/recover',
    summary:
      "Replace a plan with the preview of a push of kept state, or of a lock's check or release",
    permission: 'act',
    params: byId,
    body: z.object({
      verb: z.enum(['push', 'show-lock', 'unlock']),
      lockId: z
        .string()
        .regex(LOCK_ID, "That is not a lock's ID.")
        .optional()
        .describe('for `unlock`'),
    }),
    response: action,
  },
} as const satisfies Record<string, Endpoint>;
