import { z } from 'zod';
import type { Push, WebhookEvent, WebhookReading } from '../forge.js';
import { fullSha, repoName } from './names.js';
import { commentReply, describeMismatch, login, positiveId } from './replies.js';

const BRANCH_PREFIX = 'refs/heads/';

/** Where forges that share these payloads differ. */
export interface PayloadDialect {
  /** The action of a pull event that reports a push to its head. */
  pushAction: string;
  commenterCanWrite(payload: unknown): boolean | null;
}

const repository = z
  .object({ full_name: repoName, html_url: z.url({ protocol: /^https?$/ }) })
  .transform(({ full_name, html_url }) => ({ repo: full_name, host: new URL(html_url).hostname }));

const pushPayload = z.object({ repository, sender: login, ref: z.string(), after: fullSha });
const deletePayload = z.object({ repository, ref: z.string(), ref_type: z.string() });
const pullPayload = z.object({
  repository,
  sender: login,
  action: z.string(),
  // The head has no commit once its fork is deleted.
  pull_request: z.object({
    number: positiveId,
    user: login,
    head: z.object({ sha: fullSha.or(z.literal('')) }),
  }),
});
const commentPayload = z.object({
  repository,
  action: z.string(),
  issue: z.object({ number: positiveId, pull_request: z.object({}).nullish() }),
  comment: commentReply,
});

const mergeGroupPayload = z.object({
  repository,
  merge_group: z.object({ base_ref: z.string().startsWith(BRANCH_PREFIX) }),
});

export function readPayload(
  name: string,
  payload: unknown,
  dialect: PayloadDialect,
): WebhookReading {
  try {
    if (name === 'push') return readPush(payload);
    if (name === 'delete') return readDelete(payload);
    if (name === 'issue_comment') return readComment(payload, dialect);
    if (name === 'merge_group') return readMergeGroup(payload);
    if (name.startsWith('pull_request')) return readPull(payload, dialect);
    return { outcome: 'ignored', reason: 'the event is not about a pull or a branch' };
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    return { outcome: 'malformed', reason: describeMismatch(error) };
  }
}

function readPush(payload: unknown): WebhookReading {
  const { repository: source, sender, ref, after } = pushPayload.parse(payload);
  if (!ref.startsWith(BRANCH_PREFIX)) return { outcome: 'ignored', reason: 'not a branch' };
  const push = /^0+$/.test(after) ? null : { user: sender, sha: after };
  return found({ ...source, kind: 'branch', branch: ref.slice(BRANCH_PREFIX.length), push });
}

function readDelete(payload: unknown): WebhookReading {
  const { repository: source, ref, ref_type } = deletePayload.parse(payload);
  if (ref_type !== 'branch') return { outcome: 'ignored', reason: 'not a branch' };
  return found({ ...source, kind: 'branch', branch: ref, push: null });
}

function readPull(payload: unknown, dialect: PayloadDialect): WebhookReading {
  const { repository: source, sender, action, pull_request: pull } = pullPayload.parse(payload);
  const { sha } = pull.head;
  let push: Push | null = null;
  if (sha && action === 'opened') push = { user: pull.user, sha };
  if (sha && action === dialect.pushAction) push = { user: sender, sha };
  return found({ ...source, kind: 'pull', number: pull.number, push });
}

function readComment(payload: unknown, dialect: PayloadDialect): WebhookReading {
  const { repository: source, action, issue, comment } = commentPayload.parse(payload);
  if (!issue.pull_request) return { outcome: 'ignored', reason: 'a comment on an issue' };
  const { number } = issue;
  if (action !== 'created') return found({ ...source, kind: 'pull', number, push: null });
  const authorCanWrite = dialect.commenterCanWrite(payload);
  return found({ ...source, kind: 'comment', number, comment, authorCanWrite });
}

function readMergeGroup(payload: unknown): WebhookReading {
  const { repository: source, merge_group: group } = mergeGroupPayload.parse(payload);
  return found({ ...source, kind: 'queue', branch: group.base_ref.slice(BRANCH_PREFIX.length) });
}

function found(event: WebhookEvent): WebhookReading {
  return { outcome: 'event', event };
}
