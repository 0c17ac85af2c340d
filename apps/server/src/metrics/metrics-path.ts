import type { RequestHandler } from 'express';

/** Serves `/metrics` at the `metrics.prometheus.endpoint` of repos.yaml too. */
export function metricsPath(path: string | undefined): RequestHandler {
  return (request, _, next) => {
    if (request.path === path) request.url = '/metrics';
    next();
  };
}
