import type { IncomingMessage, ServerResponse } from 'node:http';
import { sendJson } from '../loopback.js';
import type { Activity } from './activity.js';
import { APP_ROUTES, convertManifest } from './app.js';
import { type Site, userWithToken } from './model.js';
import { ApiError, notFound, ROUTES } from './routes.js';
import { setupOf } from './setup.js';

export async function serveApi(
  site: Site,
  activity: Activity,
  request: IncomingMessage,
  body: Buffer,
  response: ServerResponse,
) {
  const { method = 'GET', headers } = request;
  const url = new URL(request.url!, site.url);
  const token = headers.authorization?.replace(/^(token|bearer) /i, '') ?? '';
  const user = userWithToken(site, token) ?? '';
  try {
    const routes = await routesFor(site, user, headers.authorization);
    const [params, handle] = findRoute(
      routes,
      `${method} ${url.pathname.replace(/^\/api\/v3/, '')}`,
    );
    const input = body.length > 0 ? JSON.parse(body.toString()) : {};
    const repo = `${params.owner}/${params.repo}`;
    if (params.repo && site.app?.allows(token, repo, method !== 'GET') === false) {
      throw new ApiError(403, 'Resource not accessible by integration');
    }
    const result = await handle({ site, activity, user, params, query: url.searchParams, input });
    site.exchanges?.push({ method, url: new URL(url), input, result });
    if (url.pathname.endsWith('/deliveries'))
      return sendFromCursor(response, url, result, site.pageSize);
    if (Array.isArray(result)) return sendPage(response, url, result, site.pageSize);
    return sendJson(response, method === 'POST' ? 201 : 200, result, setupOf(site).headers);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return sendJson(response, error.status, { message: error.message });
  }
}

async function routesFor(site: Site, user: string, authorization = ''): Promise<typeof ROUTES> {
  if (user) return ROUTES;
  if (!authorization) return { 'POST /app-manifests/:code/conversions': convertManifest };
  if (await site.app?.hasSigned(authorization.replace(/^bearer /i, ''))) return APP_ROUTES;
  throw new ApiError(401, 'Bad credentials');
}

/** Writes the ids as JSON numbers, which JavaScript's own cannot hold. */
function sendFromCursor(response: ServerResponse, url: URL, items: any, size: number) {
  const end = Number(url.searchParams.get('cursor') ?? 0) + size;
  url.searchParams.set('cursor', String(end));
  const link = end < items.length && { link: `<${url.href}>; rel="next"` };
  const page = items.slice(end - size, end).map((item) => ({ ...item, id: String(item.id) }));
  response.writeHead(200, { 'content-type': 'application/json', ...link });
  response.end(JSON.stringify(page).replace(/"id":"(\d+)"/g, '"id":$1'));
}

function findRoute(routes: typeof ROUTES, line: string) {
  for (const [route, handle] of Object.entries(routes)) {
    const match = new RegExp(`^${route.replace(/:(\w+)/g, '(?<$1>[^/]+)')}$`).exec(line);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [
      name,
      decodeURIComponent(value),
    ]);
    return [Object.fromEntries(params), handle] as const;
  }
  return notFound();
}

function sendPage(response: ServerResponse, url: URL, items: unknown[], maxSize: number) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), maxSize);
  const page = Number(url.searchParams.get('page') ?? 1);
  const last = Math.ceil(items.length / size);
  const targets = {
    ...(page > 1 && { prev: page - 1, first: 1 }),
    ...(page < last && { next: page + 1, last }),
  };
  const links = Object.entries(targets).map(([rel, target]) => {
    url.searchParams.set('page', String(target));
    return `<${url.href}>; rel="${rel}"`;
  });
  const headers = links.length > 0 ? { link: links.join(', ') } : {};
  sendJson(response, 200, items.slice((page - 1) * size, page * size), headers);
}
