import type { IncomingHttpHeaders } from 'node:http';
import { isSameSecret } from './same-secret.js';

/** Browsers send `Origin` with every change, so a request without one is not from another site. */
export function isFromOtherSite({ origin, host }: IncomingHttpHeaders, publicUrl: string | null) {
  if (origin === undefined) return false;
  if (!URL.canParse(origin)) return true;
  const from = new URL(origin);
  const own = publicUrl === null ? null : new URL(publicUrl);
  return from.host === own?.host ? from.origin !== own.origin : from.host !== host;
}

/** Why a change with credentials that a browser sends unasked may not be the user's own wish. */
export function findForgery(
  headers: IncomingHttpHeaders,
  csrfToken: string,
  publicUrl: string | null,
): string | null {
  if (isFromOtherSite(headers, publicUrl)) return 'This request comes from another site.';
  return isSameSecret(String(headers['x-csrf-token']), csrfToken)
    ? null
    : 'The X-CSRF-Token header is missing or out of date. Reload the page.';
}
