import type { RequestHandler } from 'express';

function withoutBasePath(url: string, basePath: string): string {
  const rest = url.slice(basePath.length);
  if (!url.startsWith(basePath) || !/^([/?]|$)/.test(rest)) return url;
  return rest.startsWith('/') ? rest : `/${rest}`;
}

/** Makes a request look the same whether or not a proxy has taken the prefix off. */
export function stripBasePath(basePath: string): RequestHandler {
  return (request, _, next) => {
    request.url = withoutBasePath(request.url, basePath);
    // express-session holds this against the cookie's path.
    request.originalUrl = basePath + request.url;
    next();
  };
}
