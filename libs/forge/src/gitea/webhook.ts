import { z } from 'zod';
import { parseJson } from '#core/json';
import { isSigned } from '../common/signature.js';
import { type PayloadDialect, readPayload } from '../common/webhook-payloads.js';
import type { WebhookReading, WebhookRequest } from '../forge.js';

// In a new comment's payload, and in no other, the permissions are the commenter's.
const withPermissions = z.object({
  repository: z.object({ permissions: z.object({ push: z.boolean() }) }),
});

const dialect: PayloadDialect = {
  pushAction: 'synchronized',
  commenterCanWrite: (payload) =>
    withPermissions.safeParse(payload).data?.repository.permissions.push ?? null,
};

export function readWebhook({ headers, body }: WebhookRequest, secret: string): WebhookReading {
  const name = headers['x-gitea-event'] ?? headers['x-forgejo-event'];
  if (typeof name !== 'string') return { outcome: 'not-mine' };
  const signature = headers['x-gitea-signature'] ?? headers['x-forgejo-signature'];
  if (!isSigned(body, secret, signature)) return { outcome: 'bad-signature' };
  return readPayload(name, parseJson(body.toString()), dialect);
}
