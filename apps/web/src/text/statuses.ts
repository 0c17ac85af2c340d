import type { ApplyOutcome, PlanSummary, Run } from '../api/types';

export type Tone = 'neutral' | 'info' | 'good' | 'warn' | 'bad' | 'special';

export interface Status {
  label: string;
  tone: Tone;
  busy?: boolean;
}

const APPLYING: Status = { label: 'Applying', tone: 'info', busy: true };
const PLANNING: Status = { label: 'Planning', tone: 'info', busy: true };

const OUTCOMES: Record<ApplyOutcome, Status> = {
  applied: { label: 'Applied', tone: 'good' },
  failed: { label: 'Apply failed', tone: 'bad' },
  'timed-out': { label: 'Apply timed out', tone: 'bad' },
  stopped: { label: 'Apply stopped', tone: 'warn' },
  'not-started': { label: 'Apply not started', tone: 'warn' },
  'stale-state': { label: 'State had changed', tone: 'warn' },
  unknown: { label: 'Outcome unknown', tone: 'bad' },
};

const VOIDED: Record<NonNullable<PlanSummary['voidedBy']>, string> = {
  replaced: 'Replaced',
  expired: 'Expired',
  unlocked: 'Discarded',
  restored: 'Discarded',
  closed: 'Pull closed',
  left: 'Left the pull',
};

const PLANS: Record<Exclude<PlanSummary['status'], 'spent'>, Status> = {
  planning: PLANNING,
  ready: { label: 'Planned', tone: 'info' },
  'no-changes': { label: 'No changes', tone: 'good' },
  failed: { label: 'Plan failed', tone: 'bad' },
  cancelled: { label: 'Cancelled', tone: 'neutral' },
};

export function applyStatus(outcome: ApplyOutcome | null): Status {
  return outcome ? OUTCOMES[outcome] : APPLYING;
}

export function planStatus({ status, voidedBy, preview, applyOutcome }: PlanSummary): Status {
  if (status === 'spent') return applyStatus(applyOutcome);
  if (voidedBy) return { label: VOIDED[voidedBy], tone: 'neutral' };
  return status === 'ready' && preview ? { label: 'Preview', tone: 'warn' } : PLANS[status];
}

export function policyStatus(outcome: string, isApproved: boolean): Status {
  if (outcome === 'passed') return { label: 'Passed', tone: 'good' };
  if (outcome === 'error') return { label: 'Could not run', tone: 'bad' };
  return isApproved
    ? { label: 'Failed, approved', tone: 'info' }
    : { label: 'Failed', tone: 'bad' };
}

export function isLive({ status }: Run): boolean {
  return status === 'queued' || status === 'running';
}

export function runStatus(run: Run): Status {
  if (run.outcome) return OUTCOMES[run.outcome];
  if (isLive(run) && run.stopRequested) return { label: 'Stopping', tone: 'warn', busy: true };
  switch (run.status) {
    case 'queued':
      return { label: 'Queued', tone: 'neutral', busy: true };
    case 'running':
      return run.phase === 'apply' ? APPLYING : PLANNING;
    case 'withdrawn':
      return { label: 'Withdrawn', tone: 'neutral' };
    case 'refused':
      return { label: 'Refused', tone: 'bad' };
    case 'lost':
      return { label: 'Worker lost', tone: 'bad' };
    case 'finished':
      return run.plan.status === 'failed' || run.plan.status === 'cancelled'
        ? PLANS[run.plan.status]
        : { label: 'Finished', tone: 'good' };
  }
}
