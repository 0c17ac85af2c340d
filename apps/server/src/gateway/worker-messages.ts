import { BadRequestException } from '@nestjs/common';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { DRIFT_CAUSES } from '#core/drift';
import type { RunReport } from '#core/run-gateway';
import { readBody } from '../common/read-body.js';
import { refusalsOutline } from './network-refusals.js';

const MIB = 1024 * 1024;
export const BODY_LIMITS = { facts: MIB, log: 128 * MIB, report: 400 * MIB };

export const logBatch = z.object({ from: z.int().nonnegative(), lines: z.array(z.string()) });

const count = z.int().nonnegative();
const orNull = z.string().nullable();

const planResult = z.union([
  z.object({
    outcome: z.enum(['changes', 'no-changes']),
    review: z.object({
      counts: z.object({ add: count, change: count, destroy: count, import: count, forget: count }),
      resources: z.array(z.unknown()),
      outputs: z.array(z.unknown()),
      findings: z.array(z.unknown()),
      drift: z.array(z.object({ cause: z.enum(DRIFT_CAUSES) })).optional(),
      text: z.string(),
    }),
    state: z.object({
      backend: z.string(),
      locationDigest: z.string(),
      throwAway: z.boolean(),
      lineage: z.string().nullable(),
    }),
    contentDigest: z.string(),
    verified: z.boolean(),
    createsWorkspace: z.literal(true).optional(),
    carriesVersion: z.int().positive().optional(),
    mocked: z.array(z.string()).optional(),
    policies: z
      .array(z.object({ set: z.string(), outcome: z.enum(['passed', 'failed', 'error']) }))
      .nullish(),
  }),
  z.object({ outcome: z.enum(['failed', 'timed-out', 'stopped']), output: z.string() }),
  z.object({
    outcome: z.literal('hooks-ran'),
    ends: z.array(z.object({ succeeded: z.boolean(), text: z.string() })),
    filesDigest: z.string().nullable(),
  }),
]);

const applyResult = z.object({
  outcome: z.enum([
    'applied',
    'failed',
    'timed-out',
    'stopped',
    'not-started',
    'stale-state',
    'unknown',
  ]),
  output: z.string(),
  completed: z.array(z.object({ address: z.string(), action: z.string() })),
  stateRescued: z.boolean(),
  stateLock: z.object({ id: z.string(), who: orNull, operation: orNull, since: orNull }).nullish(),
  backendSerial: count.optional(),
  tainted: z.array(z.string()).optional(),
  unrecorded: z.array(z.string()).optional(),
  lineage: z.string().nullable(),
});

const logs = { log: z.string(), shownLog: z.string(), refusals: refusalsOutline.optional() };

const reportOutline = z.discriminatedUnion('phase', [
  z.object({ ...logs, phase: z.literal('plan'), result: planResult }),
  z.object({ ...logs, phase: z.literal('apply'), result: applyResult }),
]);

/** Checks what decisions rest on. The rest is only shown, and is taken as it comes. */
export const runReport = z.custom<RunReport>((value) => reportOutline.safeParse(value).success);

export async function readMessage<T>(
  schema: z.ZodType<T>,
  limit: number,
  request: Request,
  response: Response,
): Promise<T> {
  const body = await readBody(request, response, limit);
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch {
    // The parsers' own messages would quote the body.
    throw new BadRequestException(
      "The body is not a worker's message. Run the same release on workers and servers.",
    );
  }
}
