import { parseJson } from '#core/json';
import { isSigned } from '../common/signature.js';
import { type PayloadDialect, readPayload } from '../common/webhook-payloads.js';
import type { WebhookReading, WebhookRequest } from '../forge.js';

/** Forges that send GitHub's headers as well as their own. */
const LOOKALIKE_HEADERS = ['x-gitea-event', 'x-forgejo-event', 'x-gogs-event'];

const dialect: PayloadDialect = {
  pushAction: 'synchronize',
  // `author_association` says "member" or "collaborator" for readers too.
  commenterCanWrite: () => null,
};

export function readWebhook({ headers, body }: WebhookRequest, secret: string): WebhookReading {
  const name = headers['x-github-event'];
  if (typeof name !== 'string' || LOOKALIKE_HEADERS.some((header) => header in headers)) {
    return { outcome: 'not-mine' };
  }
  if (!isSigned(body, secret, headers['x-hub-signature-256'], 'sha256=')) {
    return { outcome: 'bad-signature' };
  }
  const isForm = /^application\/x-www-form-urlencoded\b/i.test(headers['content-type'] ?? '');
  const json = isForm ? new URLSearchParams(body.toString()).get('payload') : body.toString();
  return readPayload(name, parseJson(json ?? ''), dialect);
}
