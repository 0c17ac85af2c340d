import { z } from 'zod';
import { parseJson } from '#core/json';
import { fullSha } from '../common/names.js';
import { describeMismatch, positiveId } from '../common/replies.js';
import type { WebhookEvent, WebhookReading, WebhookRequest } from '../forge.js';
import { projectPath } from './names.js';
import { isAuthentic } from './signature.js';

const BRANCH_PREFIX = 'refs/heads/';

const project = z
  .object({ path_with_namespace: projectPath, web_url: z.url({ protocol: /^https?$/ }) })
  .transform((one) => ({ repo: one.path_with_namespace, host: new URL(one.web_url).hostname }));
const user = z.object({ username: z.string() }).transform(({ username }) => username);
/** Either ISO 8601, or as in `2026-05-17 18:08:09 UTC`. */
const time = z.string().transform(Date.parse).pipe(z.number());

const anyPayload = z.object({ object_kind: z.string() });
const pushPayload = z.object({
  project,
  user_username: z.string().nullish(),
  ref: z.string(),
  after: fullSha,
});
const mergeRequestPayload = z.object({
  project,
  user,
  object_attributes: z.object({
    iid: positiveId,
    action: z.string().nullish(),
    /** Only when the head has moved. */
    oldrev: z.string().nullish(),
    last_commit: z.object({ id: fullSha }).nullish(),
  }),
});
const notePayload = z.object({
  project,
  user,
  merge_request: z.object({ iid: positiveId }).nullish(),
  object_attributes: z.object({
    id: positiveId,
    note: z.string(),
    system: z.boolean(),
    created_at: time,
    /** Versions without it send no webhook for an edit. */
    action: z.string().default('create'),
  }),
});
const pipelinePayload = z.object({
  project,
  merge_request: z.object({ iid: positiveId, target_branch: z.string().optional() }).nullish(),
  object_attributes: z.object({
    status: z.string(),
    sha: fullSha.optional(),
    source: z.string().nullish(),
  }),
});

export function readWebhook(request: WebhookRequest, secret: string): WebhookReading {
  if (typeof request.headers['x-gitlab-event'] !== 'string') return { outcome: 'not-mine' };
  if (!isAuthentic(request, secret)) return { outcome: 'bad-signature' };
  try {
    const event = readEvent(parseJson(request.body.toString()));
    return typeof event === 'string'
      ? { outcome: 'ignored', reason: event }
      : { outcome: 'event', event };
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    return { outcome: 'malformed', reason: describeMismatch(error) };
  }
}

/** A string says why there is none. */
function readEvent(payload: unknown): WebhookEvent | string {
  const kind = anyPayload.parse(payload).object_kind;
  if (kind === 'push') return readPush(pushPayload.parse(payload));
  if (kind === 'merge_request') return readMergeRequest(mergeRequestPayload.parse(payload));
  if (kind === 'note') return readNote(notePayload.parse(payload));
  if (kind === 'pipeline') return readPipeline(pipelinePayload.parse(payload));
  return 'the event is not about a merge request or a branch';
}

function readPush(payload: z.output<typeof pushPayload>): WebhookEvent | string {
  const { ref, after: sha } = payload;
  if (!ref.startsWith(BRANCH_PREFIX)) return 'not a branch';
  const push = /^0+$/.test(sha) ? null : { user: payload.user_username ?? 'ghost', sha };
  return { ...payload.project, kind: 'branch', branch: ref.slice(BRANCH_PREFIX.length), push };
}

function readMergeRequest(payload: z.output<typeof mergeRequestPayload>): WebhookEvent {
  const { iid: number, action, oldrev, last_commit: head } = payload.object_attributes;
  const isPush = action === 'open' || (action === 'update' && Boolean(oldrev));
  const push = isPush && head ? { user: payload.user, sha: head.id } : null;
  return { ...payload.project, kind: 'pull', number, push };
}

function readNote(payload: z.output<typeof notePayload>): WebhookEvent | string {
  if (!payload.merge_request) return 'the comment is not on a merge request';
  const about = { ...payload.project, number: payload.merge_request.iid };
  const { id, note: body, system, created_at: createdAt, action } = payload.object_attributes;
  if (system || action !== 'create') return { ...about, kind: 'pull', push: null };
  const comment = { id, author: payload.user, body, createdAt, edited: false };
  return { ...about, kind: 'comment', comment, authorCanWrite: null };
}

/** Our own statuses never make a pipeline `pending`, so sending them again starts no loop. */
function readPipeline(payload: z.output<typeof pipelinePayload>): WebhookEvent | string {
  const { status, sha, source } = payload.object_attributes;
  if (status !== 'pending') return 'not a new pipeline';
  if (!payload.merge_request) {
    // An external pipeline is one that statuses have made.
    return sha && source !== 'external'
      ? { ...payload.project, kind: 'checks', sha }
      : 'not a new pipeline of a branch';
  }
  // The payload of a train's pipeline names the source branch, like any other's.
  const { iid: number, target_branch: mayBeQueuedOn } = payload.merge_request;
  const event = { kind: 'pull', number, push: null, lacksStatuses: true, mayBeQueuedOn } as const;
  return { ...payload.project, ...event };
}
