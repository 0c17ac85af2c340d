import { z } from 'zod';
import { acceptance, byId, prose, reason, storable } from './common.js';
import type { Endpoint } from './endpoint.js';

export const action = z
  .object({
    id: z.string(),
    status: z
      .enum(['pending', 'done', 'refused'])
      .describe('`pending` while it waits for the forge or for a running apply'),
    messages: z.array(prose),
    runId: z.string().nullable().describe('the run that it queued'),
    planId: z.string().nullable().describe('the plan that it started'),
  })
  .meta({ id: 'Action' });

/** Each names a plan, and is refused if that is no longer the project's latest. */
const onPlan = (verb: string, summary: string) =>
  ({
    method: 'post',
    path: `plans/:id/${verb}`,
    summary,
    permission: 'act',
    params: byId,
    response: action,
  }) as const;

export const actionEndpoints = {
  approvePlan: {
    ...onPlan('approve', 'Approve a plan'),
    body: z.object({ accept: z.array(acceptance).default([]) }),
  },
  approvePolicies: {
    ...onPlan('approve-policies', 'As an owner, let a plan pass in spite of a failed policy set'),
    body: z.object({
      policySet: storable.min(1).max(200).optional().describe('without it, every failed set'),
    }),
  },
  applyPlan: onPlan('apply', 'Apply a plan, if the gate lets it through'),
  planAgain: onPlan('replan', 'Replace a plan with a new one, with the same arguments'),
  discardPlan: onPlan('discard', "Discard a plan and free its project's lock"),
  cancelPlan: onPlan('cancel', "Stop a plan's queued or running plan or apply"),
  resolvePlan: {
    ...onPlan('resolve', "State that a plan's unresolved apply has been dealt with"),
    body: z.object({ reason }),
  },
  getAction: {
    method: 'get',
    path: 'actions/:id',
    summary: 'Read what came of an action',
    permission: 'read',
    params: byId,
    response: action,
  },
} as const satisfies Record<string, Endpoint>;
