import { Cron } from 'croner';
import { UserError } from '#core/errors';
import { parseDuration } from '../flags/duration.js';
import type { YamlValue } from '../yaml/yaml-value.js';

const LONGEST_JITTER_MS = 24 * 3_600_000;

export interface DriftSchedule {
  cron: string;
  timeZone: string;
  jitterMs: number;
}

export interface DriftRule {
  schedule: DriftSchedule;
  /** Keep an issue open on the forge while something is wrong. */
  issue: boolean;
  /** The project plans the same without the repository's pre hooks. */
  skipHooks: boolean;
}

/** The first time that the schedule names after `time`, before any jitter. Null if there is none. */
export function nextTime({ cron, timeZone }: Omit<DriftSchedule, 'jitterMs'>, time: number) {
  return new Cron(cron, { timezone: timeZone }).nextRun(new Date(time))?.getTime() ?? null;
}

function parseCron(cron: string): string {
  const problem = new UserError(
    'must be a cron expression such as `15 3 * * *`: minute, hour, day, month and weekday',
  );
  // Croner would also take a date, or a year, after which nothing would be checked.
  if (cron.includes(':') || cron.trim().split(/\s+/).length > 6) throw problem;
  let next: number | null;
  try {
    next = nextTime({ cron, timeZone: 'UTC' }, Date.now());
  } catch {
    throw problem;
  }
  if (next === null) throw new UserError('names a day that never comes');
  return cron;
}

function parseTimeZone(timeZone: string): string {
  try {
    new Intl.DateTimeFormat('en', { timeZone }).format();
    return timeZone;
  } catch {
    throw new UserError('must be a time zone such as `UTC` or `Europe/Berlin`');
  }
}

function parseJitter(text: string): number {
  const ms = parseDuration(text);
  if (ms !== undefined && ms <= LONGEST_JITTER_MS) return ms;
  throw new UserError('must be a duration such as `30m`, and at most `24h`');
}

/** Null switches off what an earlier rule has set. */
export function readDrift(value: YamlValue): DriftRule | null | undefined {
  if (value.shape === 'absent') return undefined;
  if (value.shape === 'scalar' && value.text() === 'false') return null;
  if (value.shape !== 'map') return value.refuse('must be `false` or `{ schedule: "15 3 * * *" }`');
  const field = value.fields(['schedule', 'time_zone', 'jitter', 'issue', 'skip_hooks']);
  const cron = field('schedule').required('schedule: "15 3 * * *"').parsed(parseCron);
  const timeZone = field('time_zone').parsed(parseTimeZone) ?? 'UTC';
  const jitterMs = field('jitter').parsed(parseJitter) ?? 0;
  const issue = field('issue').boolean() ?? false;
  const skipHooks = field('skip_hooks').boolean() ?? false;
  return cron === undefined
    ? undefined
    : { schedule: { cron, timeZone, jitterMs }, issue, skipHooks };
}
