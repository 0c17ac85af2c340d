import type { Pull } from '#forge/forge';
import type { Proposal } from '../proposals/proposal.entity.js';

/** `interrupted`: it was closed or retargeted, and that was undone before we looked. */
export type Transition =
  'opened' | 'reopened' | 'retargeted' | 'interrupted' | 'pushed' | 'closed' | 'merged';

export function transitionOf(
  known: Pick<Proposal, 'state' | 'headSha' | 'baseBranch' | 'interruptionId'> | null,
  now: { pull: Pick<Pull, 'state' | 'headSha' | 'baseBranch'>; interruptionId: string },
): Transition | null {
  const { pull } = now;
  if (pull.state !== 'open') return known?.state === pull.state ? null : pull.state;
  if (!known) return 'opened';
  if (known.state !== 'open') return 'reopened';
  if (known.baseBranch !== pull.baseBranch) return 'retargeted';
  if (known.interruptionId !== now.interruptionId) return 'interrupted';
  return known.headSha === pull.headSha ? null : 'pushed';
}

/** Nothing but the merge has happened to it since we last looked. */
export function isMergedAsKnown(...[known, now]: Parameters<typeof transitionOf>): boolean {
  return (
    known?.state === 'open' &&
    transitionOf(known, { ...now, pull: { ...now.pull, state: 'open' } }) === null
  );
}
