import type { IncomingMessage, ServerResponse } from 'node:http';
import { userWithToken } from '../github/model.js';
import { sendJson } from '../loopback.js';
import { type Call, refuse, ROUTES } from './routes.js';

export async function serveApi(
  { site, engine }: Pick<Call, 'site' | 'engine'>,
  request: IncomingMessage,
  body: Buffer,
  response: ServerResponse,
) {
  const user = userWithToken(site.shared, request.headers.authorization?.replace(/^Bearer /, ''));
  if (!user) return sendJson(response, 401, { message: '401 Unauthorized' });
  const url = new URL(request.url!, site.url);
  const input = { ...Object.fromEntries(url.searchParams), ...JSON.parse(body.toString() || '{}') };
  try {
    const { params, handle } = match(`${request.method} ${url.pathname.replace('/api/v4', '')}`);
    const result = await handle({ site, engine, user, params, input });
    if (result === undefined) return response.writeHead(204).end();
    if (!Array.isArray(result))
      return sendJson(response, request.method === 'POST' ? 201 : 200, result);
    const [size, page] = [
      Math.min(Number(input.per_page ?? 20), site.shared.pageSize),
      Number(input.page ?? 1),
    ];
    url.searchParams.set('page', String(page + 1));
    const headers = page * size < result.length ? { link: `<${url.href}>; rel="next"` } : {};
    return sendJson(response, 200, result.slice((page - 1) * size, page * size), headers);
  } catch (error) {
    if (!error.status) throw error;
    return sendJson(response, error.status, { message: error.message });
  }
}

function match(line: string) {
  const given = line.split('/');
  for (const [route, handle] of Object.entries(ROUTES)) {
    const parts = route.split('/');
    if (
      parts.length !== given.length ||
      parts.some((part, at) => part[0] !== ':' && part !== given[at])
    )
      continue;
    return {
      handle,
      params: Object.fromEntries(
        parts.map((part, at) => [part.slice(1), decodeURIComponent(given[at])]),
      ),
    };
  }
  return refuse(404, '404 Not Found');
}
