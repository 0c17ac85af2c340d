import type { Review } from '../forge.js';
import { oldestFirst } from './replies.js';

export type Verdict = Omit<Review, 'standing'> & { dismissed: boolean };

/** Only a person's last verdict can stand: dismissing it does not revive an earlier one. */
export function withStanding(verdicts: Verdict[]): Review[] {
  const ordered = oldestFirst(verdicts);
  const lastByAuthor = new Map(ordered.map(({ author, id }) => [author, id]));
  return ordered.map(({ dismissed, ...review }) => {
    if (lastByAuthor.get(review.author) !== review.id) return { ...review, standing: 'superseded' };
    return { ...review, standing: dismissed ? 'dismissed' : 'stands' };
  });
}
