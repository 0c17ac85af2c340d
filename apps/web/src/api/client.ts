import createClient from 'openapi-fetch';
import { ApiError } from './api-error';
import { queryClient, SESSION_KEY } from './query-client';
import type { paths } from './schema';
import type { Session } from './types';

/** The address of a path below the console, whatever prefix it is served under. */
export function consoleUrl(path: string, query: Record<string, string> = {}): string {
  const url = new URL(path.replace(/^\/+/, ''), document.baseURI);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}

export function csrfHeader(): Record<string, string> {
  const token = queryClient.getQueryData<Session>(SESSION_KEY)?.csrfToken;
  return token ? { 'X-CSRF-Token': token } : {};
}

export const api = createClient<paths>({ baseUrl: consoleUrl('api/v1') });

api.use({
  onRequest({ request }) {
    if (request.method === 'GET') return;
    for (const [name, value] of Object.entries(csrfHeader())) request.headers.set(name, value);
  },
});

export async function unwrap<Data>(
  request: Promise<{ data?: Data; error?: unknown; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await request;
  if (data === undefined) throw new ApiError(response.status, error);
  return data;
}

export function byId(id: string) {
  return { params: { path: { id } } };
}
