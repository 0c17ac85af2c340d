import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import type { Unresolved } from '#core/gate/blocker';
import type { RecoveryOperation, RecoveryRequest } from '#core/recovery';

export interface RecoveryFacts {
  unresolved: Unresolved | null;
  /** An apply that is at work on the project. */
  liveRunId: string | undefined;
}

/** What `recover` means for a project as it stands. Throws a `UserError` whose message is Markdown. */
export function recoveryOf(
  request: RecoveryRequest,
  { unresolved, liveRunId }: RecoveryFacts,
): RecoveryOperation {
  if (liveRunId !== undefined) {
    throw new UserError(
      `Run ${inlineCode(liveRunId)} is applying this project, so its state and its lock are in use. Wait for its result, or cancel it on its own pull.`,
    );
  }
  if (request.verb === 'unlock') return { kind: 'state-unlock', lockId: request.lockId };
  if (request.verb === 'show-lock') return { kind: 'show-lock' };
  if (unresolved?.cause !== 'state-rescued' || !unresolved.runId) {
    throw new UserError(
      'No state of this project waits to be pushed. Planlock has one only from an apply that could not save it, until that is resolved.',
    );
  }
  return { kind: 'state-push', source: { kind: 'rescued', runId: unresolved.runId } };
}
