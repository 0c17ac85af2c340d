import type { CommitStatus } from '#forge/forge';
import type { Rank } from '../budget/budget-rules.js';

export interface RankFacts {
  statusName: string;
  /** What the forge has for this context. `unknown` if a request may or may not have arrived. */
  shown: CommitStatus['state'] | 'nothing' | 'unknown';
  /** Runs are queued or under way, so the summaries will change again. */
  isBusy: boolean;
}

/** How badly a status is needed when the forge's limits leave no room for all. */
export function rankOf({ context, state }: CommitStatus, facts: RankFacts): Rank {
  const { statusName, shown, isBusy } = facts;
  const isSummary = !context.includes(': ', statusName.length);
  if (isSummary) {
    if (shown === 'success' && state !== 'success') return 'withdrawal';
    // Even with nothing on record, another pull may have left the commit green.
    const isSurelyNotGreen = shown === 'pending' || shown === 'failure';
    return isBusy && isSurelyNotGreen && state !== 'success' ? 'progress' : 'result';
  }
  if (state !== 'success' && (shown === 'success' || shown === 'unknown')) return 'retraction';
  return state === 'pending' ? 'progress' : 'detail';
}
