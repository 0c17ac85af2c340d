import { Gauge, Registry } from 'prom-client';

/** One value of a gauge. */
export interface Reading {
  name: keyof typeof GAUGES;
  labels?: Record<string, string>;
  value: number;
}

const GAUGES = {
  runs: 'Runs that are queued or running.',
  oldest_queued_run_age_seconds: 'Age of the oldest queued run.',
  locks: 'Project locks that are held.',
  oldest_lock_age_seconds: 'Age of the oldest project lock.',
  lock_waiters: 'Pull requests that wait for a lock.',
  unresolved_projects: 'Projects whose last apply has an unknown outcome or rescued state.',
  drift_projects: 'Projects with a drift schedule, by what their latest check found.',
  outbox_messages: 'Syncs, comments, statuses and removals that are not yet delivered.',
  outbox_lag_seconds: 'Age of the oldest such message.',
  workers: 'Live workers. A server with embedded workers counts once in each role.',
  servers: 'Live servers.',
  database_up: 'Whether this scrape could read the database.',
  leader: 'Whether this server does the periodic work.',
  forge_rate_limit: 'Requests that the forge allows the bot in each period.',
  forge_rate_limit_remaining: 'Those of them that were left at the last reply to this server.',
};

/** Made for each scrape, so that what could not be read is absent rather than old. */
export function registryOf(readings: Reading[]): Registry {
  const registry = new Registry();
  const gauges = new Map<string, Gauge>();
  for (const { name, labels = {}, value } of readings) {
    const gauge =
      gauges.get(name) ??
      new Gauge({
        name: `planlock_${name}`,
        help: GAUGES[name],
        labelNames: Object.keys(labels),
        registers: [registry],
      });
    gauges.set(name, gauge);
    gauge.set(labels, value);
  }
  return registry;
}
