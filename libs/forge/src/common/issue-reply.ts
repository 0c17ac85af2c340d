import { z } from 'zod';
import type { Issue } from '../issues.js';
import { login, positiveId } from './replies.js';

export const issueReply = z.object({
  number: positiveId,
  html_url: z.string(),
  body: z.string().nullish(),
  user: login,
  pull_request: z.unknown().optional(),
});

export function toIssue({ number, html_url, body }: z.output<typeof issueReply>): Issue {
  return { number, url: html_url, body: body ?? '' };
}
