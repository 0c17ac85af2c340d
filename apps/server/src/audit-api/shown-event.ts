import { z } from 'zod';
import { ENDPOINTS, type Output } from '#api/endpoints';
import type { AuditRow } from '../audit/audit.entities.js';

export type ShownEvent = Output<'listAuditEvents'>['items'][number];

const eventBody = ENDPOINTS.listAuditEvents.response.shape.items.element
  .omit({ hash: true })
  .extend({ previous: z.string() });

/** Null if the text is no event. */
export function readBody(body: string) {
  try {
    return eventBody.parse(JSON.parse(body));
  } catch {
    return null;
  }
}

/** A damaged event keeps its place in the list: an auditor must see it, and those around it. */
export function showEvent({ seq, hash, body }: AuditRow): ShownEvent {
  const event = readBody(body);
  if (event) return { ...event, hash };
  return {
    seq,
    hash,
    time: new Date(0).toISOString(),
    actor: '',
    source: '',
    action: 'unreadable',
    outcome: 'damaged',
    subject: {},
    details: { body },
  };
}
