import { LRUCache } from 'lru-cache';
import { sha256 } from '#core/digest';
import { parseJson } from '#core/json';

const MOST_CHARACTERS = 16 * 2 ** 20;
const ENTRY_OVERHEAD = 500;
const DEFAULT_PAGE_SIZE = 30;

interface Kept {
  etag: string;
  body: string;
  /** The headers that describe the body, and that a 304 need not repeat. */
  headers: Record<string, string>;
}

/**
 * A `fetch` whose reads name the version that it has. Each still goes to GitHub, which does not
 * count an answer of "not modified" against the hourly limit.
 */
export function conditionalFetch(mostCharacters = MOST_CHARACTERS) {
  const cache = new LRUCache<string, Kept>({
    maxSize: mostCharacters,
    sizeCalculation: ({ body }) => body.length + ENTRY_OVERHEAD,
  });

  return async (url: string, init: RequestInit): Promise<Response> => {
    if (init.method !== 'GET') return fetch(url, init);
    const headers = new Headers(init.headers);
    const key = sha256(JSON.stringify([headers.get('authorization'), headers.get('accept'), url]));
    const kept = cache.get(key);
    if (kept) headers.set('if-none-match', kept.etag);
    const reply = await fetch(url, { ...init, headers });
    if (kept && reply.status === 304) {
      const merged = { ...Object.fromEntries(reply.headers), ...kept.headers };
      return new Response(kept.body, { headers: merged });
    }

    cache.delete(key);
    const etag = reply.headers.get('etag');
    if (reply.status !== 200 || !etag) return reply;
    const body = await reply.text();
    const link = reply.headers.get('link') ?? '';
    if (isWorthKeeping(url, parseJson(body), link)) {
      const type = reply.headers.get('content-type') ?? '';
      cache.set(key, { etag, body, headers: { link, 'content-type': type } });
    }
    return new Response(body, { headers: reply.headers });
  };
}

/** A last page that is full stays the same when the list grows, and would hide the next page. */
function isWorthKeeping(url: string, json: unknown, link: string): boolean {
  if (!Array.isArray(json)) return json !== undefined;
  const pageSize = Number(new URL(url).searchParams.get('per_page') ?? DEFAULT_PAGE_SIZE);
  return json.length < pageSize || link.includes('rel="next"');
}
