import { UnavailableError } from '#core/errors';

/**
 * For what probes and scrapes ask: callers share one attempt, which fails after `timeoutMs`, and
 * its outcome serves for `freshMs` more.
 */
export function sharedAnswer<T>(
  ask: () => Promise<T>,
  { timeoutMs, freshMs }: { timeoutMs: number; freshMs: number },
): () => Promise<T> {
  let answer: Promise<T> | undefined;
  let staleAt = 0;

  async function attempt(): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const tooLate = new Promise<never>((_, reject) => {
      const giveUp = () => reject(new UnavailableError(`No answer within ${timeoutMs} ms.`));
      timer = setTimeout(giveUp, timeoutMs).unref();
    });
    staleAt = Infinity;
    try {
      return await Promise.race([ask(), tooLate]);
    } finally {
      clearTimeout(timer);
      staleAt = performance.now() + freshMs;
    }
  }

  return () => {
    if (!answer || performance.now() >= staleAt) answer = attempt();
    return answer;
  };
}
