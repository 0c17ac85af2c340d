import { z } from 'zod';
import type { Comment } from '../forge.js';

export const positiveId = z.number().int().positive();
export const withId = z.object({ id: positiveId });
export const defaultBranchReply = z.object({ default_branch: z.string().min(1) });
export const timestamp = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));

/** A user's name. The forges call a deleted account "ghost", or leave it out. */
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? 'ghost');

export const commentReply = z
  .object({
    id: positiveId,
    user: login,
    body: z.string().nullish(),
    created_at: timestamp,
    updated_at: timestamp,
  })
  .transform((comment): Comment => ({
    id: comment.id,
    author: comment.user,
    body: comment.body ?? '',
    createdAt: comment.created_at,
    edited: comment.updated_at !== comment.created_at,
  }));

/** Sorts by id, and drops an item that moved to the next page while the pages were read. */
export function oldestFirst<T extends { id: number }>(items: T[]): T[] {
  return [...new Map(items.map((item) => [item.id, item])).values()].toSorted(
    (a, b) => a.id - b.id,
  );
}

/** Names the first field at fault, and never quotes a value. */
export function describeMismatch(error: z.ZodError): string {
  return `${error.issues[0]?.path.join('.') || 'the body'} is missing or not valid`;
}

export const identityReply = z.object({ id: positiveId, login: z.string().min(1) });

export const labelNames = z
  .array(z.object({ name: z.string() }))
  .nullish()
  .transform((labels) => labels?.map(({ name }) => name) ?? []);
