import { z } from 'zod';
import { byId, pageOf, paging, time } from './common.js';
import type { Endpoint } from './endpoint.js';

const text = z.string().max(1000).optional();

const filter = {
  actor: text,
  repo: text,
  project: text.describe("a project's directory or name"),
  action: text.describe('such as `apply.start`, or `apply` for all of that family'),
  since: z.iso.datetime({ offset: true }).optional(),
  until: z.iso.datetime({ offset: true }).optional(),
};

const event = z
  .object({
    seq: z.int(),
    hash: z.string(),
    time,
    actor: z.string(),
    source: z.string(),
    action: z.string(),
    outcome: z.string(),
    subject: z.object({
      repo: z.string().optional(),
      pull: z.int().optional(),
      dir: z.string().optional(),
      workspace: z.string().optional(),
      project: z.string().optional(),
      commit: z.string().optional(),
      plan: z.string().optional(),
      run: z.string().optional(),
    }),
    details: z.record(z.string(), z.unknown()).optional(),
  })
  .meta({ id: 'AuditEvent' });

export const auditEndpoints = {
  listAuditEvents: {
    method: 'get',
    path: 'audit',
    summary: 'List audit events, newest first',
    permission: 'audit',
    query: z.object({ ...filter, ...paging }),
    response: pageOf(event),
  },
  getAuditFacets: {
    method: 'get',
    path: 'audit/facets',
    summary: 'List the repositories and actions to filter by',
    permission: 'audit',
    response: z.object({ repos: z.array(z.string()), actions: z.array(z.string()) }),
  },
  getApplyStory: {
    method: 'get',
    path: 'audit/applies/:id',
    summary: "Tell who pushed, planned, approved and applied, by the apply's run",
    permission: 'audit',
    params: byId,
    response: z.object({
      subject: event.shape.subject,
      author: z.string(),
      pushers: z.array(z.string()),
      plannedBy: z.string(),
      approvers: z.array(z.string()),
      accepted: z
        .array(z.object({ name: z.string(), by: z.array(z.string()) }))
        .describe('hazard rules, and `state-moved`'),
      policies: z.array(
        z.object({ set: z.string(), outcome: z.string(), approvers: z.array(z.string()) }),
      ),
      appliedBy: z.string(),
      outcome: z.string().nullable(),
      events: z.array(event).describe('oldest first'),
    }),
  },
  getAuditChain: {
    method: 'get',
    path: 'audit/chain',
    summary: 'Read how far the stored chain has been verified; asking continues the check',
    permission: 'audit',
    response: z.object({
      status: z.enum(['verifying', 'valid', 'broken']),
      head: z.object({ seq: z.int(), hash: z.string() }),
      verifiedUpTo: z.int(),
      problem: z.string().nullable(),
    }),
  },
  exportAudit: {
    method: 'get',
    path: 'audit/export',
    summary: 'Export the log; only whole JSON Lines, without a filter, is signed and verifiable',
    permission: 'audit',
    query: z.object({ format: z.enum(['jsonl', 'csv']).default('jsonl'), ...filter }),
    response: ['application/x-ndjson', 'text/csv'],
  },
  getAuditKey: {
    method: 'get',
    path: 'audit/key',
    summary: 'Read the public key that verifies exports',
    permission: 'audit',
    response: ['text/plain'],
  },
} as const satisfies Record<string, Endpoint>;
