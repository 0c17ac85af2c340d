import type { IncomingMessage, ServerResponse } from 'node:http';
import { sendJson } from '../loopback.js';
import type { Activity } from './activity.js';
import { type Site, userWithToken } from './model.js';
import { ApiError, notFound, ROUTES } from './routes.js';

export async function serveApi(
  site: Site,
  activity: Activity,
  request: IncomingMessage,
  body: Buffer,
  response: ServerResponse,
) {
  const user = userWithToken(site, request.headers.authorization?.replace(/^(token|bearer) /i, ''));
  if (!user) return sendJson(response, 401, { message: 'Bad credentials' });
  const url = new URL(request.url!, site.url);
  const line = `${request.method} ${url.pathname.replace(/^\/api\/v3/, '')}`;
  try {
    const [params, handle] = findRoute(line);
    const input = body.length > 0 ? JSON.parse(body.toString()) : {};
    const result = await handle({ site, activity, user, params, query: url.searchParams, input });
    if (Array.isArray(result)) return sendPage(response, url, result, site.pageSize);
    return sendJson(response, request.method === 'POST' ? 201 : 200, result);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return sendJson(response, error.status, { message: error.message });
  }
}

function findRoute(line: string) {
  for (const [route, handle] of Object.entries(ROUTES)) {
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
