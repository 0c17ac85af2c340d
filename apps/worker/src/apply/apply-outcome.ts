import type { Findings } from '#core/recovery';
import type { ApplyResult } from '#core/run-gateway';
import { failedToLock } from '#engine/state-lock';
import { hasStartedAChange, wasRefusedAsStale } from '#review/apply-output';
import type { StageResult } from '../run/stage.js';

export interface Written extends Pick<Findings, 'stateLock'> {
  stage: StageResult;
  /** Where the steps' exit codes do not tell it. */
  outcome?: ApplyResult['outcome'];
}

export function applyOutcome(
  { executed, failure }: StageResult,
  ifFailed: 'failed' | 'timed-out' | 'stopped',
): ApplyResult['outcome'] {
  if (failure === null) return 'applied';
  if (executed.length === 0) return 'not-started';
  const { culprit } = failure;
  if (culprit?.exitCode === null) return 'unknown';
  if (executed.length > 1 || !culprit || !('extraArgs' in culprit.step)) return ifFailed;
  if (failedToLock(culprit.output) && !hasStartedAChange(culprit.output)) return 'not-started';
  return culprit.step.kind === 'apply' && wasRefusedAsStale(culprit.output)
    ? 'stale-state'
    : ifFailed;
}
