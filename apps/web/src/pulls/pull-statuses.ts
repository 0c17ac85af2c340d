import type { Pull } from '../api/types';
import { applyStatus, planStatus, type Status } from '../text/statuses';

export function projectStatus({ plan, applied }: Pull['projects'][number]): Status {
  if (plan) return planStatus(plan);
  return applied ? applyStatus('applied') : { label: 'Not planned', tone: 'neutral' };
}

/** One status for each state that the pull's projects are in, so that a hundred fit in a row. */
export function pullStatuses({ problem, waitsFor, projects }: Pull): Status[] {
  if (problem) return [{ label: 'Cannot be planned', tone: 'bad' }];
  if (projects.length === 0) return [{ label: 'No projects', tone: 'neutral' }];
  const all = projects.map(projectStatus);
  const statuses = [...new Map(all.map((status) => [status.label, status])).values()].map(
    ({ label, tone, busy }): Status => {
      const count = all.filter((other) => other.label === label).length;
      return { label: all.length > 1 ? `${label} × ${count}` : label, tone, busy };
    },
  );
  return waitsFor.length > 0
    ? [{ label: 'Waits for a lock', tone: 'neutral' }, ...statuses]
    : statuses;
}
