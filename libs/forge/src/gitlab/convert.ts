import { oldestFirst } from '../common/replies.js';
import type { Comment, Pull, PullHistory } from '../forge.js';
import type {
  MergeRequestReply,
  NoteReply,
  ProjectReply,
  StateEventReply,
  VersionReply,
} from './replies.js';

const STATES = { opened: 'open', locked: 'open', closed: 'closed', merged: 'merged' } as const;
const RETARGET = /^changed (?:\w+ )?target branch |^deleted the .* now targets /;
// Commit titles come earlier in the note, and anyone chooses those.
const PUSH =
  /^added \d+ commits?\n.*\n\[Compare with previous version\]\([^\s]*[?&]diff_id=(\d+)[^\s]*\)$/s;
/** Saving a new note can already move its second time by some milliseconds. */
const SAVING_MS = 250;

export function toPull(reply: MergeRequestReply, project: ProjectReply, headRepo: string): Pull {
  return {
    repo: project.path_with_namespace,
    number: reply.iid,
    url: reply.web_url,
    title: reply.title,
    description: reply.description ?? '',
    author: reply.author.username,
    state: STATES[reply.state],
    draft: reply.draft,
    labels: reply.labels,
    headSha: reply.sha,
    headBranch: reply.source_branch,
    headRepo,
    origin: reply.source_project_id === reply.target_project_id ? 'branch' : 'fork',
    baseBranch: reply.target_branch,
    defaultBranch: project.default_branch,
    updatedAt: reply.updated_at,
    ...(reply.state === 'merged' && {
      merge: {
        // A fast-forward makes no commit of its own.
        commitSha: reply.merge_commit_sha ?? reply.squash_commit_sha ?? reply.sha,
        earlierBaseSha: reply.diff_refs?.base_sha ?? null,
        by: reply.merge_user?.username ?? null,
        at: reply.merged_at ?? reply.updated_at,
      },
    }),
  };
}

/** A reaction or a resolved thread looks like an edit too. */
export function toComment(note: NoteReply): Comment {
  return {
    id: note.id,
    author: note.author.username,
    body: note.body,
    createdAt: note.created_at,
    edited: Math.abs(note.updated_at - note.created_at) > SAVING_MS,
  };
}

export function toHistory(
  notes: NoteReply[],
  events: StateEventReply[],
  versions: VersionReply[],
): PullHistory {
  const systemNotes = notes.filter(({ system }) => system);
  const close = oldestFirst(events).findLast(({ state }) => state === 'closed');
  const retarget = systemNotes.findLast(({ body }) => RETARGET.test(body));
  return {
    interruptionId: `${close?.id ?? 0}:${retarget?.id ?? 0}`,
    pushes: systemNotes.flatMap(({ author, body }) => {
      const versionId = Number(PUSH.exec(body)?.[1]);
      const sha = versions.find(({ id }) => id === versionId)?.head_commit_sha;
      return sha ? { user: author.username, sha } : [];
    }),
  };
}

/** GitLab runs a line such as `/merge` as the note's author, and a plan's output can hold any line. */
export function withoutQuickActions(body: string): string {
  return body.replaceAll('\r', '').replaceAll(/^\//gm, ' /');
}
