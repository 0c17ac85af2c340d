import { z } from 'zod';
import { whenRefused } from '../common/failures.js';
import type { GithubClient } from './client.js';
import { type DeliveryReply, deliveryReply } from './replies.js';

const MOST_PAGES = 10;
const MOST_REDELIVERIES = 50;
const MOST_ATTEMPTS = 4;
/** Planlock's own refusals, which it would repeat. */
const REFUSALS = new Set([400, 403, 413]);
const USED_EVENT = /^(?:push|delete|issue_comment|pull_request.*)$/;

export interface DeliveryWindow {
  since: number;
  installationId: number | null;
}

/** Oldest first. GitHub's list holds every attempt, so nothing has to be remembered. */
export function findMissed(newestFirst: DeliveryReply[], window: DeliveryWindow): DeliveryReply[] {
  const attempts = new Map<string, DeliveryReply[]>();
  for (const one of newestFirst) attempts.set(one.guid, [...(attempts.get(one.guid) ?? []), one]);
  const hasArrived = ({ status_code: code }: DeliveryReply) =>
    (code >= 200 && code < 300) || REFUSALS.has(code);
  const isOpen = (all: DeliveryReply[] = []) => all.length < MOST_ATTEMPTS && !all.some(hasArrived);
  return newestFirst
    .filter(({ redelivery, guid }) => !redelivery && isOpen(attempts.get(guid)))
    .filter(({ event, delivered_at }) => USED_EVENT.test(event) && delivered_at >= window.since)
    .filter((one) => [null, one.installation_id].includes(window.installationId))
    .toReversed()
    .slice(0, MOST_REDELIVERIES);
}

export async function redeliverMissed(
  client: GithubClient,
  window: DeliveryWindow,
  signal?: AbortSignal,
): Promise<number> {
  let asked = 0;
  for (const { id } of findMissed(await listSince(client, window.since, signal), window)) {
    if (signal?.aborted) break;
    // One that GitHub will not send again must not hold up the rest.
    const reply = await client
      .call('POST /app/hook/deliveries/{id}/attempts', { id }, z.unknown())
      .catch(whenRefused([400, 404, 422], 'refused'));
    if (reply !== 'refused') asked++;
  }
  return asked;
}

async function listSince(client: GithubClient, since: number, signal?: AbortSignal) {
  const deliveries: DeliveryReply[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MOST_PAGES; page++) {
    const reply = await client.getCursorPage('GET /app/hook/deliveries', cursor, deliveryReply);
    deliveries.push(...reply.items);
    cursor = reply.next;
    if (!cursor || signal?.aborted || reply.items.some(({ delivered_at }) => delivered_at < since))
      break;
  }
  return deliveries;
}
