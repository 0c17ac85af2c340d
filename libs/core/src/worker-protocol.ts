import { z } from 'zod';

// The `RunGateway` over HTTP. A worker shows its role's token as `Authorization: Bearer`.

export const WORKERS_PATH = 'internal/workers';
export const RUNS_PATH = 'internal/runs';
export const STATE_PATH = 'internal/state';
export const LEASE_HEADER = 'planlock-lease';

/** Raise it when an older worker would mishandle a newer run, such as by leaving out a check. */
export const PROTOCOL_VERSION = 3;

export const STATUS_OF = { leaseLost: 410, userError: 422 } as const;

const word = z.string().regex(/^[ -~]{1,200}$/);

/** What a worker says of itself, when it checks in and with each claim. */
export const workerFacts = z.object({
  protocol: z.int(),
  id: z.uuid(),
  role: z.enum(['plan', 'apply']),
  hostname: word,
  version: word,
  engines: z.array(z.object({ name: z.enum(['terraform', 'opentofu']), version: word })).max(100),
  poolSize: z.int32().positive(),
  sandbox: z.enum(['bubblewrap', 'none']),
  passEnv: z.array(z.string()),
});

export type WorkerFacts = z.infer<typeof workerFacts>;
