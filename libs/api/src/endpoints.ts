import { accountEndpoints } from './account.js';
import { actionEndpoints } from './actions.js';
import { auditEndpoints } from './audit.js';
import { driftFixEndpoints } from './drift-fixes.js';
import { driftEndpoints } from './drift.js';
import type { InputOf, OutputOf } from './endpoint.js';
import { planEndpoints } from './plans.js';
import { projectEndpoints } from './projects.js';
import { pullEndpoints } from './pulls.js';
import { recoveryEndpoints } from './recovery.js';
import { reviewEndpoints } from './review.js';
import { runEndpoints } from './runs.js';
import { stateEndpoints } from './state.js';
import { workerEndpoints } from './workers.js';

export const API_PREFIX = 'api/v1';

/** By OpenAPI operation id. */
export const ENDPOINTS = {
  ...accountEndpoints,
  ...pullEndpoints,
  ...planEndpoints,
  ...reviewEndpoints,
  ...actionEndpoints,
  ...runEndpoints,
  ...recoveryEndpoints,
  ...projectEndpoints,
  ...driftEndpoints,
  ...driftFixEndpoints,
  ...stateEndpoints,
  ...workerEndpoints,
  ...auditEndpoints,
  getOpenApi: {
    method: 'get',
    path: 'openapi.json',
    summary: 'Read this document',
    permission: 'read',
    response: ['application/json'],
  },
} as const;

export type Operation = keyof typeof ENDPOINTS;
export type Input<O extends Operation> = InputOf<(typeof ENDPOINTS)[O]>;
export type Output<O extends Operation> = OutputOf<(typeof ENDPOINTS)[O]>;
