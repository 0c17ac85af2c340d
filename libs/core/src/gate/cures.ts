import type { Operation } from '../operation.js';
import type { Unresolved } from './blocker.js';

/** Whether an operation is a way out of the unresolved apply, and so must not be blocked by it. */
export function cures(operation: Operation | null | undefined, unresolved: Unresolved): boolean {
  switch (operation?.kind) {
    case 'show-lock':
    case 'state-unlock':
      return true;
    case 'state-push':
      return unresolved.cause === 'state-rescued' && isKeptBy(operation, unresolved.runId);
    case 'import':
    case 'state-rm':
      // Beside a kept state they would raise the serial, after which it could not be pushed.
      return unresolved.cause === 'outcome-unknown';
    case 'create-workspace':
    case undefined:
      return false;
  }
}

/** Whether it pushes the state that this run could not save. */
export function isKeptBy(operation: Operation | null | undefined, runId?: string | null): boolean {
  if (operation?.kind !== 'state-push') return false;
  return operation.source.kind === 'rescued' && operation.source.runId === runId;
}
