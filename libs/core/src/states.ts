import type { ChangeAction } from './plan-review.js';
import type { Findings } from './recovery.js';
import type { ApplyResult } from './run-gateway.js';

/** `spent`: its apply was claimed, whatever came of it. */
export type PlanStatus = 'planning' | 'ready' | 'no-changes' | 'failed' | 'cancelled' | 'spent';

/** Why a plan no longer counts. */
export type VoidReason = 'replaced' | 'expired' | 'unlocked' | 'closed' | 'left' | 'restored';

export type RunStatus =
  | 'queued'
  | 'running'
  | 'finished'
  /** Cancelled or superseded; a late result is dropped. */
  | 'withdrawn'
  /** The gate said no when a worker came to claim it. */
  | 'refused'
  /** The worker went silent. */
  | 'lost';

export type ApplyOutcome = ApplyResult['outcome'];

/** What is remembered of a spent plan's apply. */
export interface ApplySummary
  extends Pick<ApplyResult, 'outcome' | 'completed' | 'stateRescued'>, Findings {
  /** The planned changes that a half-finished apply did not report as done. */
  remaining?: { count: number; first: { address: string; action: ChangeAction }[] };
}

export type UnresolvedCause = 'outcome-unknown' | 'state-rescued';

export function mayHaveWritten(outcome: ApplyOutcome): boolean {
  return outcome !== 'not-started' && outcome !== 'stale-state';
}

export function unresolvedCauseOf(apply: ApplySummary): UnresolvedCause | null {
  if (apply.stateRescued) return 'state-rescued';
  return apply.outcome === 'unknown' ? 'outcome-unknown' : null;
}

/** Why a project is planned without anyone asking. */
export type PlanCause =
  'autoplan' | 'base' | 'config' | 'state' | 'dependency' | 'lock' | 'resolved' | 'merge';
