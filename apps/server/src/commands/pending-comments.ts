import type { GrammarOptions, ParsedComment } from '#core/command';
import { parseComment } from '#core/comment/parse-comment';
import type { Comment } from '#forge/forge';
import type { CommentEvent } from '../inbox/inbox.js';

/** How long a comment that we came across ourselves waits for its webhook, which says more. */
export const WEBHOOK_GRACE_MS = 10_000;

export interface PendingComment {
  id: number;
  author: string;
  parsed: Exclude<ParsedComment, { kind: 'ignored' }>;
  authorCanWrite: boolean | null;
  awaitsWebhook: boolean;
}

export interface CommentSources {
  listed: Comment[];
  delivered: Pick<CommentEvent, 'comment' | 'authorCanWrite'>[];
  handledIds: ReadonlySet<number>;
  installedAt: number;
  now: number;
}

/** The commands still to be answered, oldest first, each in the words that its author wrote. */
export function findPendingComments(
  sources: CommentSources,
  grammar: GrammarOptions,
): PendingComment[] {
  const comments = new Map<
    number,
    Comment & Pick<PendingComment, 'authorCanWrite' | 'awaitsWebhook'>
  >();
  for (const comment of sources.listed.filter(({ edited }) => !edited)) {
    const awaitsWebhook = sources.now - comment.createdAt < WEBHOOK_GRACE_MS;
    comments.set(comment.id, { ...comment, authorCanWrite: null, awaitsWebhook });
  }
  for (const { comment, authorCanWrite } of sources.delivered) {
    comments.set(comment.id, { ...comment, authorCanWrite, awaitsWebhook: false });
  }
  return [...comments.values()]
    .filter(({ id, createdAt }) => !sources.handledIds.has(id) && createdAt >= sources.installedAt)
    .toSorted((a, b) => a.id - b.id)
    .flatMap(({ id, author, body, authorCanWrite, awaitsWebhook }) => {
      const parsed = parseComment(body, grammar);
      return parsed.kind === 'ignored' ? [] : { id, author, parsed, authorCanWrite, awaitsWebhook };
    });
}
