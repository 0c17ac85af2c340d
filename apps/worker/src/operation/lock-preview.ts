import { UserError } from '#core/errors';
import { attributed, describeLock, type LockHolder, type RecoveryInput } from '#core/recovery';

export function wrongLockId(lock: LockHolder, lockId: string): UserError {
  return new UserError(`The lock's ID is not ${lockId}, but ${lock.id}. Nothing was released.`);
}

/** `seen` is null if the state is free, and undefined if plan credentials cannot tell. */
export function previewLock(
  lockId: string | null,
  seen: LockHolder | null | undefined,
  input: RecoveryInput,
): string {
  if (seen === null)
    throw new UserError('The state is not locked, so there is nothing to release.');
  if (seen) {
    const holder = describeLock(attributed(seen, input));
    if (lockId === null || lockId === seen.id) return holder;
    throw new UserError(`${wrongLockId(seen, lockId).message}\n\n${holder}`);
  }
  return [
    'The backend does not show its lock to the plan credentials.',
    input.lock && `When Planlock last saw it:\n${describeLock(input.lock)}`,
    lockId === null
      ? 'The apply looks at it with the apply credentials, and releases nothing.'
      : `The apply looks at it first, and releases it only if its ID is ${lockId}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
