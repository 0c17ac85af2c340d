import type { Findings, LockHolder } from '#core/recovery';
import type { ApplyResult } from '#core/run-gateway';
import { findLockHolder } from '#engine/state-lock';
import type { Redactor } from '#review/redactor';
import { probeLock } from '../operation/probe-lock.js';
import { readStateFile } from '../operation/state-file.js';
import type { Run } from '../run/run.js';
import type { StageResult } from '../run/stage.js';

/** The lock that the apply ran into, or that its killed engine has left. */
export async function findLock(
  run: Run,
  { failure, variables }: StageResult,
  outcome: ApplyResult['outcome'],
): Promise<Findings['stateLock']> {
  // Terragrunt would run its hooks again.
  if (outcome !== 'unknown' || run.spec.managedState || run.terragrunt)
    return findLockHolder(failure?.output ?? '');
  const probe = await probeLock(run, { ...run.env, ...variables }).catch(() => null);
  return probe?.holder;
}

export function redactedLock(lock: LockHolder, redactor: Redactor): LockHolder {
  const redact = (text: string | null) => text && redactor.redact(text);
  const { id, who, operation, since } = lock;
  return { id: redactor.redact(id), who: redact(who), operation: redact(operation), since };
}

/** `state` is the newest there is: the kept one, or else the backend's. */
export function findInState(
  state: unknown,
  completed: ApplyResult['completed'],
  redactor: Redactor,
): Pick<Findings, 'tainted' | 'unrecorded'> {
  const objects = readStateFile(state)?.objects;
  if (!objects) return {};
  const tainted = [...objects].filter(([, one]) => one.tainted).map(([address]) => address);
  const unrecorded = completed
    .filter(({ address, action }) => action === 'created' && !objects.has(address))
    .map(({ address }) => address);
  const redact = (address: string) => redactor.redact(address);
  return { tainted: tainted.map(redact), unrecorded: unrecorded.map(redact) };
}
