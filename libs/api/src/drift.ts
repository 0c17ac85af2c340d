import { z } from 'zod';
import { CHECK_STATUSES, DRIFT_CAUSES } from '#core/drift';
import {
  byId,
  byLongId,
  changeAction,
  pageOf,
  paging,
  projectRef,
  pullRef,
  search,
  time,
} from './common.js';
import type { Endpoint } from './endpoint.js';
import { value } from './plans.js';

const project = projectRef
  .nullable()
  .describe('null for a repository whose projects could not be read');

export const driftCheck = z
  .object({
    id: z.string(),
    projectId: z.string(),
    repo: z.string(),
    project,
    status: z
      .enum(CHECK_STATUSES)
      .describe('`inconclusive`: the project was applied while it was checked'),
    counts: z
      .object({ outside: z.int(), unapplied: z.int(), unrecorded: z.int(), openPull: z.int() })
      .nullable()
      .describe('findings by cause; null unless `clean` or `differs`'),
    failure: z.string().nullable().describe('plain text: why it is `failed` or `inconclusive`'),
    branch: z.string().nullable(),
    commitSha: z.string().nullable(),
    requestedBy: z.string().nullable().describe('null for the schedule'),
    runId: z.string().nullable().describe('for /runs/{id}/log; null if nothing could be run'),
    createdAt: time,
    endedAt: time.nullable(),
  })
  .meta({ id: 'DriftCheck' });

const driftFinding = z
  .object({
    address: z.string().describe('of a resource, or `output.NAME`'),
    cause: z
      .enum(DRIFT_CAUSES)
      .describe(
        '`outside`: an apply would undo it; `unrecorded`: changed outside, and an apply would leave it',
      ),
    gone: z.boolean().describe('it was deleted outside Terraform'),
    action: changeAction.nullable().describe('what an apply of the branch would do to it'),
    follows: z.string().nullable().describe('it changes only because this resource does'),
    pull: pullRef.nullable().describe('the applied pull that explains it'),
    attributes: z.array(
      z.object({
        path: z.string(),
        recorded: value,
        actual: value,
        configured: value,
      }),
    ),
    attributesOmitted: z.int(),
  })
  .meta({ id: 'DriftFinding' });

export const driftProject = z
  .object({
    id: z.string().describe('the same as in /projects'),
    repo: z.string(),
    project,
    schedule: z.object({ cron: z.string(), timeZone: z.string() }),
    nextCheckAt: time,
    latest: driftCheck.nullable().describe('the last check that has ended'),
    pending: driftCheck.nullable().describe('the check that is queued or running'),
    issueUrl: z.string().nullable().describe('of the open issue on the forge'),
  })
  .meta({ id: 'DriftProject' });

export const driftEndpoints = {
  listDriftProjects: {
    method: 'get',
    path: 'drift/projects',
    summary: 'List the projects that are checked for drift, those that need attention first',
    permission: 'read',
    query: z.object({ search, ...paging }),
    response: pageOf(driftProject).extend({ total: z.int() }),
  },
  getDriftProject: {
    method: 'get',
    path: 'drift/projects/:id',
    summary: "Read a project's schedule and latest drift check",
    permission: 'read',
    params: byLongId,
    response: driftProject.extend({ canCheck: z.boolean().describe('the caller may check now') }),
  },
  listDriftChecks: {
    method: 'get',
    path: 'drift/projects/:id/checks',
    summary: "List a project's drift checks, newest first",
    permission: 'read',
    params: byLongId,
    query: z.object(paging),
    response: pageOf(driftCheck),
  },
  checkDriftNow: {
    method: 'post',
    path: 'drift/projects/:id/checks',
    summary: 'Check a project for drift now, or return the check that is under way',
    permission: 'act',
    params: byLongId,
    response: driftCheck,
  },
  getDriftCheck: {
    method: 'get',
    path: 'drift/checks/:id',
    summary: 'Read a drift check with a page of its findings, changes made outside first',
    permission: 'read',
    params: byId,
    query: z.object(paging),
    response: driftCheck.extend({ findings: pageOf(driftFinding).extend({ total: z.int() }) }),
  },
} as const satisfies Record<string, Endpoint>;
