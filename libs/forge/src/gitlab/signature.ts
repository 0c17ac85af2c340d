import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { WebhookRequest } from '../forge.js';

const SIGNING_PREFIX = 'whsec_';

function isSame(given: unknown, expected: string): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return typeof given === 'string' && timingSafeEqual(digest(given), digest(expected));
}

/**
 * A signing token demands a Standard Webhooks signature; any other secret is sent as it is. The
 * time is signed but not judged: a repeated webhook does nothing, and refusals disable the hook.
 */
export function isAuthentic({ headers, body }: WebhookRequest, secret: string): boolean {
  if (!secret.startsWith(SIGNING_PREFIX))
    return secret !== '' && isSame(headers['x-gitlab-token'], secret);
  const key = Buffer.from(secret.slice(SIGNING_PREFIX.length), 'base64');
  const { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': signatures } = headers;
  if (
    key.length === 0 ||
    typeof id !== 'string' ||
    typeof time !== 'string' ||
    typeof signatures !== 'string'
  )
    return false;
  const expected = createHmac('sha256', key).update(`${id}.${time}.`).update(body).digest('base64');
  return signatures.split(' ').some((signature) => isSame(signature, `v1,${expected}`));
}
