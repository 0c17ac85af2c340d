import { nextTime, type DriftSchedule } from '#config/repos/drift';
import { sha256 } from '#core/digest';

const DAY_MS = 24 * 3_600_000;

/**
 * When a project is next checked. Its jitter is always the same, so every server works out the same
 * time, and two checks lie a whole period apart.
 */
export function nextDue(schedule: DriftSchedule, projectKey: string, now: number): number {
  const offset = Number.parseInt(sha256(projectKey).slice(0, 12), 16) % (schedule.jitterMs + 1);
  // Loading the config has refused a schedule that never comes.
  return (nextTime(schedule, now - offset) ?? now + DAY_MS) + offset;
}
