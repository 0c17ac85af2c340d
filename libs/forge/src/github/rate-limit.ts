import { parseRetryAfter } from '../common/failures.js';
import type { Quota } from '../forge.js';

const DEFAULT_WAIT_MS = 60_000;
const SHORTEST_WAIT_MS = 1000;

type ReplyHeaders = Record<string, string | number | undefined>;

/** Null where rate limits are off, as they are by default on GitHub Enterprise Server. */
export function readQuota(headers: ReplyHeaders): Quota | null {
  const read = (name: string) => Number(headers[`x-ratelimit-${name}`]);
  const quota = {
    limit: read('limit'),
    remaining: read('remaining'),
    resetsAt: read('reset') * 1000,
  };
  return Object.values(quota).every(Number.isFinite) ? quota : null;
}

/** How long a failed reply asks us to wait, if it does. GitHub limits with 403 as well as 429. */
export function findRateLimitWait(status: number, headers: ReplyHeaders): number | undefined {
  const asked = parseRetryAfter(headers['retry-after']?.toString());
  if (asked !== undefined || (status !== 403 && status !== 429)) return asked;

  if (headers['x-ratelimit-remaining'] !== '0') return undefined;
  // The reset time is by GitHub's clock, so it is compared with the reply's own date.
  const now = Date.parse(String(headers.date)) || Date.now();
  const wait = Number(headers['x-ratelimit-reset']) * 1000 - now;
  return Number.isNaN(wait) ? DEFAULT_WAIT_MS : Math.max(wait, SHORTEST_WAIT_MS);
}

/** GraphQL reads are posted too. */
export function createsContent(route: string, { query }: Record<string, unknown>): boolean {
  if (route === 'POST /graphql') return /^\s*mutation\b/.test(String(query));
  return !route.startsWith('GET ');
}
