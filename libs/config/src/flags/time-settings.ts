import type { Phase } from '#core/workflow';
import type { ServerSettings } from '../settings.js';
import { parseDuration } from './duration.js';
import type { FlagName } from './flag-table.js';
import type { FlagValues } from './flag-values.js';

const HOUR_MS = 3_600_000;
/** Node fires a timer at once if it is longer than 2^31 ms. */
const MAX_TIMER_HOURS = 596;
const MAX_TTL_HOURS = 24 * 365;
const MAX_RETENTION_HOURS = 100 * MAX_TTL_HOURS;

type TimeSettings = Pick<
  ServerSettings,
  'planTtlMs' | 'runTimeoutMs' | 'leaseTimeoutMs' | 'reconcileIntervalMs' | 'retentionMs'
>;

export function readDuration(
  values: FlagValues,
  name: FlagName,
  { text = values.text(name), maxHours = MAX_TIMER_HOURS } = {},
): number {
  const ms = parseDuration(text) ?? 0;
  if (ms < 1 || ms > maxHours * HOUR_MS) {
    values.refuse(name, `needs a duration from 1ms to ${maxHours}h, such as \`90s\` or \`1h30m\`.`);
  }
  return ms;
}

function readRunTimeouts(values: FlagValues): Record<Phase, number | null> {
  const timeouts: Record<Phase, number | null> = { plan: HOUR_MS, apply: null };
  for (const item of values.list('run-timeout')) {
    const [, phase, text = item] = /^(plan|apply)=(.*)$/.exec(item) ?? [];
    if (text.includes('=')) {
      values.refuse('run-timeout', 'takes one duration, or `plan=30m,apply=2h`.');
      continue;
    }
    const ms = text === 'none' ? null : readDuration(values, 'run-timeout', { text });
    if (phase !== 'apply') timeouts.plan = ms;
    if (phase !== 'plan') timeouts.apply = ms;
  }
  return timeouts;
}

function readRetention(values: FlagValues, name: FlagName): number | null {
  if (values.text(name) === 'forever') return null;
  return readDuration(values, name, { maxHours: MAX_RETENTION_HOURS });
}

export function readTimes(values: FlagValues): TimeSettings {
  return {
    planTtlMs: readDuration(values, 'plan-ttl', { maxHours: MAX_TTL_HOURS }),
    runTimeoutMs: readRunTimeouts(values),
    leaseTimeoutMs: readDuration(values, 'lease-timeout'),
    reconcileIntervalMs: readDuration(values, 'reconcile-interval'),
    retentionMs: {
      logs: readRetention(values, 'log-retention'),
      runs: readRetention(values, 'run-retention'),
    },
  };
}
