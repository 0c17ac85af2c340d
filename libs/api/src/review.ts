import { z } from 'zod';
import { HAZARD_RULES } from '#core/hazard';
import { byId, changeAction, pageOf, paging, prose } from './common.js';
import type { Endpoint } from './endpoint.js';

/** More than this is neither readable nor quick to lay out. */
export const GRAPH_LIMIT = { nodes: 60, edges: 150 };

const rule = z.enum(HAZARD_RULES);
const severity = z
  .enum(['warn', 'accept', 'block'])
  .describe("by the server's rules as they are now");

export const hazardCount = z.object({ rule, severity, count: z.int() }).meta({ id: 'HazardCount' });

export const policyResult = z
  .object({
    set: z.string(),
    outcome: z.enum(['passed', 'failed', 'error']).describe('`error`: it could not run'),
    output: z.string(),
    cut: z.boolean().optional().describe('part of the output was left out'),
  })
  .meta({ id: 'PolicyResult' });

const hazard = z
  .object({
    rule,
    severity,
    address: z.string().describe('of a resource or a module; or the path of a file'),
    attribute: z.string().nullable(),
    message: prose,
    fix: prose,
    snippet: z.string().nullable().describe('HCL to paste'),
  })
  .meta({ id: 'Hazard' });

const awaitedValue = z
  .object({
    address: z.string(),
    attribute: z.string(),
    usedBy: z
      .array(
        z.object({ address: z.string(), attribute: z.string(), forcesReplacement: z.boolean() }),
      )
      .describe('the first five, causes of replacement first'),
    uses: z.int(),
  })
  .meta({ id: 'AwaitedValue' });

const graph = z
  .object({
    nodes: z.array(
      z.object({
        address: z.string().describe('of a block, without instance keys'),
        actions: z.array(changeAction).describe('the gravest first'),
        instances: z.int(),
      }),
    ),
    edges: z
      .array(z.object({ from: z.string(), to: z.string() }))
      .describe('`from` depends on `to`'),
    linked: z.int().describe('how many changed blocks have an edge in the whole graph'),
    unlinked: z.int().describe('how many have none; these are never listed'),
    totalEdges: z.int(),
    limit: z.object({ nodes: z.int(), edges: z.int() }),
  })
  .meta({ id: 'Graph' });

export const reviewEndpoints = {
  listPlanHazards: {
    method: 'get',
    path: 'plans/:id/hazards',
    summary: "List a plan's hazards by rule, lost data and destroys first",
    permission: 'read',
    params: byId,
    query: z.object({ rule: rule.optional(), ...paging }),
    response: pageOf(hazard).extend({ total: z.int() }),
  },
  listAwaitedValues: {
    method: 'get',
    path: 'plans/:id/awaited',
    summary: 'List the values known only after apply on which other changes rest',
    permission: 'read',
    params: byId,
    query: z.object(paging),
    response: pageOf(awaitedValue).extend({ total: z.int() }),
  },
  getPlanGraph: {
    method: 'get',
    path: 'plans/:id/graph',
    summary: "Read how a plan's changes depend on each other; of a large graph, the gravest part",
    permission: 'read',
    params: byId,
    query: z.object({
      around: z
        .string()
        .max(200)
        .optional()
        .describe('only what is linked to addresses with this text'),
    }),
    response: z.object({ graph: graph.nullable().describe('null if none was stored') }),
  },
} as const satisfies Record<string, Endpoint>;
