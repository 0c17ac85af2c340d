import { z } from 'zod';
import { ACCEPTANCES } from '#core/command';

export const time = z.iso.datetime();

/** Text for people, in which only `code` and **bold** are markup. */
export const prose = z.string();

/** PostgreSQL can neither store nor look for text with a NUL. */
export const storable = z
  .string()
  .refine((text) => !text.includes('\0'), 'Leave out the NUL character.');

export const byId = z.object({ id: storable.max(200) });

/** For an id that spells out a key, such as a project's. */
export const byLongId = z.object({ id: z.string().max(4000) });

export const search = z.string().max(200).optional();

export const reason = storable.trim().min(1, 'Give a reason.').max(500);

export const paging = {
  cursor: z.string().max(200).optional().describe('`next` of the page before'),
  limit: z.coerce.number().int().min(1).max(500).default(50),
};

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

export const projectRef = z
  .object({ dir: z.string(), workspace: z.string(), name: z.string().nullable() })
  .meta({ id: 'ProjectRef' });

export const pullRef = z
  .object({
    id: z.string().describe('for /pulls/{id}'),
    repo: z.string(),
    number: z.int().describe('negative for a drift fix: -3 is "Drift fix 3"'),
    title: z.string(),
    url: z.string(),
    author: z.string(),
    state: z.enum(['open', 'closed', 'merged']),
    awaitsApply: z.boolean().describe('it is merged, and not yet applied or given up'),
    headSha: z.string(),
    headBranch: z.string(),
    baseBranch: z.string(),
  })
  .meta({ id: 'PullRef' });

export const counts = z
  .object({ add: z.int(), change: z.int(), destroy: z.int(), import: z.int(), forget: z.int() })
  .meta({ id: 'Counts' });

export const applyOutcome = z.enum([
  'applied',
  'failed',
  'timed-out',
  'stopped',
  'not-started',
  'stale-state',
  'unknown',
]);

export const changeAction = z.enum([
  'delete',
  'replace',
  'update',
  'create',
  'move',
  'import',
  'forget',
  'read',
  'unknown',
]);

export const acceptance = z.enum(ACCEPTANCES);

export const apiError = z
  .object({ statusCode: z.int(), message: z.string() })
  .meta({ id: 'Error' });
