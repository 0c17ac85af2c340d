import { randomUUID } from 'node:crypto';
import type { RequestHandler } from 'express';
import type { Level, Logger } from 'pino';
import { principalOf } from '../auth/principal.js';
import { requestContext } from '../common/log-context.js';

const HEADER = 'X-Request-Id';
const SANE_ID = /^[\w.:=+/-]{1,128}$/;
const OF_A_RUN = /^\/(?:internal|api\/v1)\/runs\/([\da-f-]{36})(?:\/|$)/;
const PATH_LIMIT = 300;

export interface Exchange {
  method: string;
  path: string;
  status: number;
  /** With a personal token or the API secret. */
  isByProgram: boolean;
}

/** What comes by the clock stays at debug: probes, scrapes, workers' calls, the console's polling. */
export function levelOf({ method, path, status, isByProgram }: Exchange): Level {
  const isInternal = path.startsWith('/internal/');
  // An outage is logged where it is noticed, and not again for each heartbeat and probe.
  if (status === 503 && (isInternal || path === '/readyz')) return 'debug';
  if (status >= 500) return 'warn';
  if (status >= 400 || isByProgram) return 'info';
  return isInternal || method === 'GET' || method === 'HEAD' ? 'debug' : 'info';
}

/** Gives each request an id, and one line when it ends. Never a query string, header or body. */
export function requestLog(logger: Logger): RequestHandler {
  return (request, response, next) => {
    const startedAt = performance.now();
    const given = request.header(HEADER) ?? '';
    const { method, ip } = request;
    const path = request.path.slice(0, PATH_LIMIT);
    const requestId = SANE_ID.test(given) ? given : randomUUID();
    const context = { ids: { requestId, runId: OF_A_RUN.exec(path)?.[1] }, isAnswered: false };
    response.setHeader(HEADER, requestId);
    response.on('close', () => {
      context.isAnswered = true;
      const principal = principalOf(request);
      const isByProgram = principal?.via === 'token' || principal?.via === 'api-secret';
      const { statusCode, headersSent, writableFinished } = response;
      const ms = Math.round(performance.now() - startedAt);
      const status = headersSent ? statusCode : undefined;
      logger[levelOf({ method, path, status: statusCode, isByProgram })](
        { ...context.ids, method, path, status, ms, ip, actor: principal?.name },
        writableFinished ? 'Request answered' : 'Request cut off',
      );
    });
    requestContext.run(context, next);
  };
}
