import type { AuditEvent } from '../api/types';
import { projectName, pullName } from '../text/format';
import type { Tone } from '../text/statuses';

type Subject = AuditEvent['subject'];

const BAD = new Set(['refused', 'failed', 'timed-out', 'unknown', 'conflict', 'bad-config']);
const DOUBTFUL = new Set([
  'stopped',
  'not-started',
  'stale-state',
  'stale-world',
  'world-unchecked',
]);

export function outcomeTone(outcome: string): Tone {
  if (BAD.has(outcome)) return 'bad';
  if (DOUBTFUL.has(outcome)) return 'warn';
  return outcome === 'applied' ? 'good' : 'neutral';
}

export function subjectProject({
  dir,
  workspace = 'default',
  project,
}: Subject): string | undefined {
  return dir === undefined ? project : projectName({ dir, workspace, name: project ?? null });
}

export function describeSubject(subject: Subject): string {
  const pull = [subject.repo, subject.pull && pullName({ number: subject.pull })]
    .filter(Boolean)
    .join(' ');
  return [subjectProject(subject), pull].filter(Boolean).join(' in ');
}

/** The run of the apply that the event is a part of, if that apply started. */
export function storyOf({ action, outcome, subject }: AuditEvent): string | undefined {
  const started = action === 'apply.finish' || (action === 'apply.start' && outcome !== 'refused');
  return started ? subject.run : undefined;
}
