import type { Unresolved } from '#core/gate/blocker';
import type { ProjectRef } from '#core/project';
import { describeLock, type LockHolder, type RecoveryOperation } from '#core/recovery';
import type { ApplySummary, UnresolvedCause } from '#core/states';
import { bullets, code, listed, listedOf, type Say } from './markdown.js';

const MOST_NAMED = 20;

/** What follows `recover` to ask for it. */
export function wordsOf(operation: RecoveryOperation): string {
  if (operation.kind === 'state-unlock') return `unlock ${operation.lockId}`;
  return operation.kind === 'state-push' ? 'push' : 'show-lock';
}

/** For a plan that an unresolved apply blocks. */
export function blockedAdvice({ cause, otherName }: Unresolved, project: ProjectRef, say: Say) {
  const advice = unresolvedAdvice(cause, otherName ?? project, say);
  return otherName
    ? `It used the same state, as ${code(otherName.dir)}, so do this on that pull, reopened if need be. ${advice}`
    : advice;
}

export function unresolvedAdvice(
  cause: UnresolvedCause,
  project: ProjectRef,
  say: Say,
  isLockKnown = false,
): string {
  if (cause === 'state-rescued') {
    return `Comment ${say('recover', project, 'push')} to preview putting the kept state into the backend, then approve and apply that, which resolves it. If the backend is right without it, comment ${say('resolve', project)}.`;
  }
  const lock = isLockKnown
    ? ''
    : `See with ${say('recover', project, 'show-lock')} whether it has left the state locked. `;
  return `${lock}Comment ${say('plan', project)} to see what the state lacks, and import or delete what exists all the same. Then comment ${say('resolve', project)}.`;
}

export function lockText(lock: LockHolder, project: ProjectRef, say: Say): string {
  return `**State locked.** ${describeLock(lock, code)} Once you are sure that its holder has ended, comment ${say('recover', project, `unlock ${lock.id}`)}.`;
}

/** Where an apply that did not finish has left things, beside what it completed. */
export function leftoversText({ outcome, completed, ...found }: ApplySummary): string {
  const { tainted = [], unrecorded = [], remaining } = found;
  const named = (addresses: string[]) => listed(addresses.map(code), MOST_NAMED);
  const isUnknown = outcome === 'unknown';
  const steps = (list: { address: string; action: string }[], count = list.length) => {
    const shown = list.slice(0, MOST_NAMED).map((one) => `${code(one.address)} (${one.action})`);
    return listedOf(shown, count);
  };
  return bullets(
    [
      isUnknown && completed.length > 0 && `**Reported as done:** ${steps(completed)}.`,
      unrecorded.length > 0 &&
        `**Created, but not in the state:** ${named(unrecorded)}. Unless it is imported or deleted, the next apply makes a second one.`,
      tainted.length > 0 &&
        `**Tainted:** ${named(tainted)}. The next plan replaces what is tainted.`,
      remaining &&
        remaining.count > 0 &&
        `**${isUnknown ? 'May or may not be done' : 'Not done'}:** ${steps(remaining.first, remaining.count)}.`,
    ].filter((line) => typeof line === 'string'),
  );
}
