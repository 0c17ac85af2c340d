import { createHmac, timingSafeEqual } from 'node:crypto';

/** Whether `signature` is `prefix` followed by the body's HMAC-SHA256 in hex. */
export function isSigned(body: Buffer, secret: string, signature: unknown, prefix = ''): boolean {
  if (secret === '' || typeof signature !== 'string') return false;
  const expected = Buffer.from(prefix + createHmac('sha256', secret).update(body).digest('hex'));
  const given = Buffer.from(signature);
  return given.length === expected.length && timingSafeEqual(given, expected);
}
