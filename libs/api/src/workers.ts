import { z } from 'zod';
import { projectRef, pullRef, time } from './common.js';
import type { Endpoint } from './endpoint.js';

const phase = z.enum(['plan', 'apply']);

const node = z
  .object({
    id: z.string(),
    role: z.enum(['server', 'plan', 'apply']),
    host: z.string().nullable().describe('only for admins and `--api-secret`'),
    version: z.string(),
    engines: z.array(z.object({ name: z.string(), version: z.string() })),
    status: z
      .enum(['live', 'silent', 'left'])
      .describe('`silent`: not heard from for `--lease-timeout`; `left`: stopped in good order'),
    leader: z.boolean().describe('the server that does the periodic work'),
    pools: z
      .array(z.object({ phase, busy: z.int(), size: z.int() }))
      .describe('a server with embedded workers has one for each phase'),
    runs: z
      .array(
        z.object({
          id: z.string(),
          phase,
          pull: pullRef,
          project: projectRef,
          ofHooks: z
            .literal(true)
            .optional()
            .describe('it runs workflow hooks, and has only a log'),
          startedAt: time.nullable(),
        }),
      )
      .describe('those running in repositories that the caller may read'),
    driftChecks: z.int().describe('how many are running; they are not among `runs`'),
    startedAt: time,
    seenAt: time,
  })
  .meta({ id: 'Node' });

export const workerEndpoints = {
  listWorkers: {
    method: 'get',
    path: 'workers',
    summary: 'List the servers and workers, and count the runs that wait for them',
    permission: 'read',
    response: z.object({
      phases: z
        .array(
          z.object({
            phase,
            liveWorkers: z.int(),
            queued: z.int(),
            queuedSince: time.nullable().describe('of the run that has waited longest'),
          }),
        )
        .describe('over all repositories'),
      nodes: z
        .array(node)
        .describe('servers, plan workers, then apply workers; the live ones first'),
    }),
  },
} as const satisfies Record<string, Endpoint>;
