import type { ApplyResult } from '#core/run-gateway';
import { wasRefusedAsStale } from '#review/apply-output';
import type { StageResult } from '../run/stage.js';

export function applyOutcome(
  { executed, failure }: StageResult,
  ifFailed: 'failed' | 'timed-out' | 'stopped',
): ApplyResult['outcome'] {
  if (failure === null) return 'applied';
  if (executed.length === 0) return 'not-started';
  const { culprit } = failure;
  if (culprit?.exitCode === null) return 'unknown';
  const onlyTheEngineRan = executed.length === 1 && culprit?.step.kind === 'apply';
  return onlyTheEngineRan && wasRefusedAsStale(culprit.output) ? 'stale-state' : ifFailed;
}
