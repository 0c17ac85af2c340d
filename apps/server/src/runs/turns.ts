import type { Run } from './run.entity.js';

/** For a run that no pull waits for. Bull takes priorities below 2^21. */
export const LAST_TURN = 2_000_000;

type Waiting = Pick<Run, 'proposalId' | 'repoId' | 'turn'>;

/**
 * Places in the queue for a pull's new runs. They start at its front, not its end, and are spread
 * out by the number of pulls that their repository has waiting. So a pull with 200 projects, or a
 * repository with 200 pulls, takes turns with the others, and every run still gets to the front.
 */
export function turnsOf(
  pull: Omit<Waiting, 'turn'>,
  waiting: Waiting[],
): (index: number) => number {
  const turns = waiting.toSorted((a, b) => a.turn - b.turn);
  const ownLast = turns.findLast(({ proposalId }) => proposalId === pull.proposalId);
  const start = ownLast?.turn ?? (turns[0]?.turn ?? 1) - 1;
  const inRepository = [pull, ...waiting].filter(({ repoId }) => repoId === pull.repoId);
  const stride = new Set(inRepository.map(({ proposalId }) => proposalId)).size;
  return (index) => start + (index + 1) * stride;
}
