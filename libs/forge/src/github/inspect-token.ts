import type { ForgeSettings } from '#config/settings';
import { parseJson } from '#core/json';
import { Failures } from '../common/failures.js';
import { identityReply } from '../common/replies.js';
import type { AccountFacts } from '../inspector.js';
import { apiUrlOf } from './client.js';
import { findRateLimitWait } from './rate-limit.js';

const REQUEST = 'GET /user';

export interface TokenFacts extends Pick<AccountFacts, 'login' | 'expiresAt'> {
  /** Null unless it is a classic token. */
  scopes: string[] | null;
}

/** GitHub writes `2027-01-31 12:00:00 UTC`, or an offset such as `-0800` for the zone. */
function parseExpiry(header: string | null): AccountFacts['expiresAt'] {
  if (header === null) return 'never';
  const time = Date.parse(header.replace(' ', 'T').replace(' UTC', 'Z').replace(' ', ''));
  return Number.isNaN(time) ? 'unknown' : time;
}

/** All that GitHub tells about a token is in headers, which `GithubClient` does not hand on. */
export async function inspectToken(
  { baseUrl, token }: ForgeSettings,
  timeoutMs: number,
): Promise<TokenFacts> {
  const failures = new Failures(new URL(baseUrl).hostname, token);
  const { status, headers, text } = await fetch(`${apiUrlOf(baseUrl)}/user`, {
    headers: { authorization: `Bearer ${token}`, 'user-agent': 'planlock' },
    redirect: 'manual',
    signal: AbortSignal.timeout(timeoutMs),
  })
    .then(async (reply) => ({
      status: reply.status,
      headers: reply.headers,
      text: await reply.text(),
    }))
    .catch((error: unknown) => {
      throw failures.noReply(REQUEST, error);
    });
  const retryAfterMs = findRateLimitWait(status, Object.fromEntries(headers));
  // An installation's token belongs to no user.
  if (status === 403 && retryAfterMs === undefined)
    return { login: null, expiresAt: 'unknown', scopes: null };
  if (status !== 200) throw failures.ofReply(REQUEST, { status, detail: text, retryAfterMs });
  const scopes = headers.get('x-oauth-scopes');
  const isClassic = scopes !== null && !token.startsWith('github_pat_');
  return {
    login: failures.parse(REQUEST, identityReply, parseJson(text)).login,
    expiresAt: parseExpiry(headers.get('github-authentication-token-expiration')),
    scopes: isClassic ? scopes.split(/[,\s]+/) : null,
  };
}
