import { number, projectName } from '../text/format';
import type { Status } from '../text/statuses';
import type { DriftCheck, DriftFinding, DriftFix, DriftProject } from './types';

export const CAUSES: Record<DriftFinding['cause'], Status> = {
  outside: { label: 'Changed outside', tone: 'bad' },
  unapplied: { label: 'Merged, not applied', tone: 'warn' },
  unrecorded: { label: 'Not recorded', tone: 'info' },
  'open-pull': { label: 'From an open pull', tone: 'neutral' },
};

const STATUSES: Record<Exclude<DriftCheck['status'], 'differs'>, Status> = {
  queued: { label: 'Queued', tone: 'info', busy: true },
  running: { label: 'Checking', tone: 'info', busy: true },
  clean: { label: 'No drift', tone: 'good' },
  failed: { label: 'Check failed', tone: 'bad' },
  inconclusive: { label: 'Inconclusive', tone: 'warn' },
};

/** One for each cause that it found. */
export function checkStatuses(check: DriftCheck | null): Status[] {
  if (!check) return [{ label: 'Not checked yet', tone: 'neutral' }];
  if (check.status !== 'differs') return [STATUSES[check.status]];
  const { outside = 0, unapplied = 0, unrecorded = 0, openPull = 0 } = check.counts ?? {};
  const counts = [
    [outside, CAUSES.outside],
    [unapplied, CAUSES.unapplied],
    [unrecorded, CAUSES.unrecorded],
    [openPull, CAUSES['open-pull']],
  ] as const;
  return counts
    .filter(([count]) => count > 0)
    .map(([count, { label, tone }]) => ({
      label: `${number(count)} ${label.toLowerCase()}`,
      tone,
    }));
}

const ENDINGS: Record<NonNullable<DriftFix['ending']>, Status> = {
  applied: { label: 'Applied', tone: 'good' },
  unchanged: { label: 'Nothing to change', tone: 'neutral' },
  expired: { label: 'Expired', tone: 'neutral' },
  withdrawn: { label: 'Withdrawn', tone: 'neutral' },
};

export function fixStatus({ ending }: DriftFix): Status {
  return ending ? ENDINGS[ending] : { label: 'Open', tone: 'info' };
}

export function watchedName({ project }: Pick<DriftProject, 'project'>): string {
  return project ? projectName(project) : 'All projects';
}
