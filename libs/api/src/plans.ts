import { z } from 'zod';
import {
  acceptance,
  applyOutcome,
  byId,
  changeAction,
  counts,
  pageOf,
  paging,
  projectRef,
  prose,
  pullRef,
  search,
  time,
} from './common.js';
import type { Endpoint } from './endpoint.js';
import { hazardCount, policyResult } from './review.js';

export const planSummary = z
  .object({
    id: z.string(),
    pull: pullRef,
    project: projectRef,
    projectId: z.string(),
    headSha: z.string(),
    status: z.enum(['planning', 'ready', 'no-changes', 'failed', 'cancelled', 'spent']),
    voidedBy: z.enum(['replaced', 'expired', 'unlocked', 'closed', 'left', 'restored']).nullable(),
    preview: z.boolean().describe('made while waiting for a lock; it can be approved, not applied'),
    counts: counts.nullable(),
    applyOutcome: applyOutcome.nullable().describe('null on a spent plan while its apply runs'),
    createdAt: time,
    expiresAt: time.nullable(),
  })
  .meta({ id: 'PlanSummary' });

const plan = planSummary
  .extend({
    reason: prose,
    args: z.array(z.string()),
    engine: z.string().nullable(),
    backend: z.string().nullable(),
    operation: z.string().nullable().describe('what it is, such as `State push`, if it is no plan'),
    warnings: z.array(prose).describe('such as an unverified workflow or a missing sandbox'),
    published: z.boolean(),
    destroys: z
      .array(z.object({ address: z.string(), action: z.enum(['delete', 'replace']) }))
      .describe('the first 200; `counts.destroy` has their number'),
    resourceCounts: z.array(z.object({ action: changeAction, count: z.int() })),
    hazards: z.array(hazardCount).nullable().describe('null if nothing looked for them'),
    awaitedCount: z.int(),
    policies: z.array(policyResult),
    currentPlanId: z.string().nullable().describe("the project's latest plan on this pull"),
    runs: z
      .array(z.object({ id: z.string(), phase: z.enum(['plan', 'apply']) }))
      .describe('oldest first'),
  })
  .meta({ id: 'Plan' });

export const value = z
  .discriminatedUnion('kind', [
    z.object({ kind: z.literal('known'), text: z.string().describe('as HCL would show it') }),
    z.object({ kind: z.enum(['absent', 'sensitive', 'unknown']) }),
  ])
  .meta({ id: 'Value' });

const attributeChange = z
  .object({ path: z.string(), before: value, after: value, forcesReplacement: z.boolean() })
  .meta({ id: 'AttributeChange' });

const resourceChange = z
  .object({
    address: z.string(),
    module: z.string().describe('empty for the root module'),
    action: changeAction,
    note: z.string().nullable().describe("the engine's reason, or the address before a move"),
    attributes: z.array(attributeChange),
    attributesOmitted: z.int(),
    onlyDefaultTags: z.literal(true).optional().describe('nothing but `tags_all` changes'),
    standsFor: z.int().optional().describe('with `defaultTags=fold`: how many changes were folded'),
  })
  .meta({ id: 'ResourceChange' });

const gate = z
  .object({
    mayApply: z.boolean().describe('nothing blocks, and the caller may ask'),
    checks: z.array(
      z.object({
        id: z.enum([
          'allowed',
          'ready',
          'approved',
          'hazards',
          'policies',
          'current',
          'locked',
          'resolved',
          'state',
        ]),
        title: z.string(),
        status: z.enum(['passed', 'blocked', 'not-checked']),
        blockers: z.array(z.object({ kind: z.string(), message: prose })),
      }),
    ),
    approvals: z.object({
      required: z.int(),
      approvers: z.array(z.string()),
      accepted: z.array(acceptance),
      discounted: z.array(z.object({ user: z.string(), why: z.string() })),
    }),
    toAccept: z.array(acceptance).describe('what an approver still has to accept'),
    policies: z
      .array(
        z.object({
          set: z.string(),
          approvers: z.array(z.string()),
          required: z.int(),
          whyNot: z.string().nullable().describe('why the caller cannot approve it now'),
        }),
      )
      .describe('the sets that failed'),
    caller: z.object({
      mayAct: z.boolean().describe('may plan, apply, discard and cancel'),
      mayApprove: z.boolean(),
      hasApproved: z.boolean().describe('an approval of theirs counts'),
      whyNot: z.string().nullable().describe('why they may not approve'),
    }),
  })
  .meta({ id: 'Gate' });

export const planEndpoints = {
  listPlans: {
    method: 'get',
    path: 'plans',
    summary: 'List plans, newest first',
    permission: 'read',
    query: z.object({
      repo: z.string().optional(),
      pull: z.string().optional(),
      project: z.string().optional(),
      ...paging,
    }),
    response: pageOf(planSummary),
  },
  getPlan: {
    method: 'get',
    path: 'plans/:id',
    summary: 'Read a plan',
    permission: 'read',
    params: byId,
    response: plan,
  },
  listPlanResources: {
    method: 'get',
    path: 'plans/:id/resources',
    summary: "List a plan's changes by action, destroys first, then by module",
    permission: 'read',
    params: byId,
    query: z.object({
      action: changeAction.optional(),
      search,
      defaultTags: z
        .enum(['fold', 'only'])
        .optional()
        .describe('updates of nothing but `tags_all`: let one stand for all, or list only these'),
      ...paging,
    }),
    response: pageOf(resourceChange).extend({ total: z.int(), outputs: z.array(attributeChange) }),
  },
  getPlanOutput: {
    method: 'get',
    path: 'plans/:id/output',
    summary: "Read the engine's text for a plan, or its error",
    permission: 'read',
    params: byId,
    response: z.object({ text: z.string() }),
  },
  comparePlan: {
    method: 'get',
    path: 'plans/:id/comparison',
    summary: "Compare a plan with the project's previous one on the same pull",
    permission: 'read',
    params: byId,
    query: z.object(paging),
    response: pageOf(
      z.object({
        address: z.string(),
        before: changeAction.nullable(),
        after: changeAction.nullable(),
      }),
    ).extend({ total: z.int(), previous: planSummary.nullable(), sameFingerprint: z.boolean() }),
  },
  getPlanGate: {
    method: 'get',
    path: 'plans/:id/gate',
    summary: 'Ask the gate, on fresh facts, whether a plan could be applied now',
    permission: 'read',
    params: byId,
    response: gate,
  },
} as const satisfies Record<string, Endpoint>;
