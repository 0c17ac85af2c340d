import { createHmac } from 'node:crypto';
import type { Destination, OutgoingWebhook } from '#config/http-settings';
import { digestOf } from '#core/digest';
import type { News } from '../outbox/news.js';

const RETRY_DELAYS_S = [1, 5, 30, 120, 600, 1800, 3600];
const LONGEST_DELAY_S = 3600;

export interface Failure {
  /** Holds neither the address nor a secret. */
  reason: string;
  /** The receiver would say the same again. */
  final?: boolean;
  retryAfterS?: number;
}

export function receiverIdOf(to: Destination): string {
  return digestOf([to.kind, to.kind === 'http' ? to.url : to.channel]);
}

/** Each of them once, however many of its entries match. */
export function receiversOf(webhooks: readonly OutgoingWebhook[], news: News): string[] {
  // A repository that cannot be read has no workspace and no branch, and concerns them all.
  const passes = (filter: OutgoingWebhook['branch'], text?: string | null) =>
    !filter || !text || filter.test(text);
  const matching = webhooks.filter(
    ({ event, workspace, branch }) =>
      event === news.event &&
      passes(workspace, news.project?.workspace) &&
      passes(branch, 'pull' in news ? news.pull.baseBranch : news.branch),
  );
  return [...new Set(matching.map(({ to }) => receiverIdOf(to)))];
}

/** Null when it is time to give up. `failures` counts this one too. */
export function retryDelayMs({ final, retryAfterS = 0 }: Failure, failures: number): number | null {
  const delay = RETRY_DELAYS_S[failures - 1];
  if (final || delay === undefined) return null;
  return 1000 * Math.min(Math.max(delay, retryAfterS), LONGEST_DELAY_S);
}

/** As the Standard Webhooks specification has them. */
export function standardHeaders(
  { id, body, nowMs }: { id: string; body: string; nowMs: number },
  keys: readonly Buffer[],
): [string, string][] {
  const timestamp = String(Math.floor(nowMs / 1000));
  const signatures = keys.map(
    (key) =>
      `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`,
  );
  const headers: [string, string][] = [
    ['webhook-id', id],
    ['webhook-timestamp', timestamp],
  ];
  return keys.length > 0 ? [...headers, ['webhook-signature', signatures.join(' ')]] : headers;
}
