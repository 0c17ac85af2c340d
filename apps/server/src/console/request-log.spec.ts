import { expect, it } from 'vitest';
import { levelOf } from './request-log.js';

it.each([
  ['POST /events', 200, 'info'],
  ['POST /events', 503, 'warn'],
  ['GET /api/v1/runs', 200, 'debug'],
  ['GET /api/v1/runs', 401, 'info'],
  ['GET /readyz', 503, 'debug'],
  ['POST /internal/runs/1/heartbeat', 201, 'debug'],
  ['POST /internal/runs/1/heartbeat', 503, 'debug'],
  ['POST /internal/runs/1/report', 500, 'warn'],
  ['POST /internal/workers', 401, 'info'],
])('logs %s with status %i at %s', (route, status, level) => {
  const [method, path] = route.split(' ');

  expect(levelOf({ method, path, status, isByProgram: false })).toBe(level);
});
