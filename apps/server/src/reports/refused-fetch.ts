import { FetchRefusedError } from '#git/mirror';
import type { Delivery } from '../outbox/messages.js';
import type { Repository } from '../repositories/repositories.js';
import { postOnce } from './post-once.js';
import { fenced, paragraphs } from './text/markdown.js';

/** Some seconds' worth, which a token that is being replaced does not outlast. */
const ATTEMPTS_BEFORE_TELLING = 6;

/**
 * For a sync that has failed. It is tried again for as long as git is refused, and meanwhile
 * nothing else would appear on the pull. All its attempts share one comment.
 */
export async function tellIfFetchIsRefused(
  repository: Repository | null,
  number: number,
  delivery: Delivery,
  error: unknown,
): Promise<void> {
  const isLasting =
    error instanceof FetchRefusedError && delivery.attempt >= ATTEMPTS_BEFORE_TELLING;
  if (!repository || !isLasting) return;
  await postOnce(repository, number, delivery, () =>
    paragraphs(
      '### Cannot fetch this pull',
      'The forge does not let Planlock read the code, so nothing is planned and commands wait.',
      fenced(error.message),
      '**Next:** ask whoever runs Planlock to give its token read access to the code. Planlock keeps trying, and then goes on by itself.',
    ),
  );
}
