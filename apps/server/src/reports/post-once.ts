import { sameUser } from '#core/same-user';
import type { Delivery } from '../outbox/messages.js';
import type { Repository } from '../repositories/repositories.js';

/**
 * Returns the comment's id. A request that failed may still have been carried out, so a retry
 * first looks for the hidden mark of its own earlier attempt.
 */
export async function postOnce(
  { forge, name }: Repository,
  number: number,
  delivery: Delivery,
  render: (limit: number) => string,
): Promise<number> {
  const pull = { repo: name, number };
  const mark = `\n\n<!-- planlock:${delivery.key} -->`;
  if (delivery.isRetry) {
    const bot = await forge.ownLogin(name);
    const posted = (await forge.listComments(pull)).find(
      ({ author, body }) => sameUser(author, bot) && body.includes(mark.trim()),
    );
    if (posted) return posted.id;
  }
  return forge.createComment(pull, render(forge.commentLimit - mark.length) + mark);
}
