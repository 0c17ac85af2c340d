import { z } from 'zod';
import { byLongId, pageOf, paging, pullRef, reason, search, time } from './common.js';
import type { Endpoint } from './endpoint.js';

const LARGEST_VERSION = 2 ** 31 - 1;

const ofVersion = byLongId.extend({
  version: z.coerce.number().int().min(1).max(LARGEST_VERSION),
});
const EXPECTED = 'the current version, or 0 if there is none; refused if it is another by now';

export const stateVersion = z
  .object({
    version: z.int(),
    serial: z.int(),
    lineage: z.string(),
    writtenAt: time,
    resources: z.int().nullable().describe('null if they were not counted, or are encrypted'),
    source: z.enum(['apply', 'restore', 'move-in']),
    actor: z.string().nullable(),
    pull: pullRef.nullable(),
    runId: z.string().nullable().describe('null also once retention has removed the run'),
    restored: z.int().nullable().describe('the version whose content it has'),
    reason: z.string().nullable(),
  })
  .meta({ id: 'StateVersion' });

const resource = z
  .object({
    address: z.string(),
    type: z.string(),
    provider: z.string(),
    tainted: z.boolean(),
    deposed: z.boolean(),
    attributes: z.array(
      z.object({
        name: z.string(),
        kind: z.enum(['shown', 'sensitive', 'withheld']),
        value: z.string().nullable(),
      }),
    ),
  })
  .meta({ id: 'StateResource' });

export const stateEndpoints = {
  getState: {
    method: 'get',
    path: 'projects/:id/state',
    summary: "Read how a project's managed state stands",
    permission: 'read',
    params: byLongId,
    response: z
      .object({
        managed: z.boolean().describe('false if the project uses a backend of its own'),
        current: stateVersion.nullable(),
        blockers: z
          .array(z.object({ kind: z.string(), message: z.string() }))
          .describe('what keeps the caller from restoring or moving in now'),
      })
      .meta({ id: 'State' }),
  },
  listStateVersions: {
    method: 'get',
    path: 'projects/:id/state/versions',
    summary: 'List the versions of a managed state, newest first',
    permission: 'read',
    params: byLongId,
    query: z.object(paging),
    response: pageOf(stateVersion),
  },
  listStateResources: {
    method: 'get',
    path: 'projects/:id/state/versions/:version/resources',
    summary: "List a version's resources, with only those values that are known to be harmless",
    permission: 'read',
    params: ofVersion,
    query: z.object({
      search: search.describe('a part of the address'),
      ...paging,
    }),
    response: pageOf(resource).extend({ total: z.int(), encrypted: z.boolean() }),
  },
  downloadState: {
    method: 'post',
    path: 'projects/:id/state/versions/:version/download',
    summary: 'Download a version as it was written, secrets included',
    permission: 'admin',
    params: ofVersion,
    body: z.object({ reason }),
    response: ['application/octet-stream'],
  },
  restoreState: {
    method: 'post',
    path: 'projects/:id/state/versions/:version/restore',
    summary: "Write an earlier version's content as a new version",
    permission: 'admin',
    params: ofVersion,
    body: z.object({ expectedVersion: z.int().min(0).describe(EXPECTED), reason }),
    response: stateVersion,
  },
  moveStateIn: {
    method: 'post',
    path: 'projects/:id/state/versions',
    summary: 'Write a state file as a new version',
    permission: 'admin',
    params: byLongId,
    query: z.object({ expectedVersion: z.coerce.number().int().min(0).describe(EXPECTED), reason }),
    upload: 'application/octet-stream',
    response: stateVersion,
  },
} as const satisfies Record<string, Endpoint>;
