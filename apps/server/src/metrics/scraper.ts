import { Injectable } from '@nestjs/common';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { UnavailableError } from '#core/errors';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { sharedAnswer } from '../common/shared-answer.js';
import { Database } from '../database/database.js';
import { Fleet } from '../fleet/fleet.js';
import { Repositories } from '../repositories/repositories.js';
import { readRecords } from './read-records.js';
import { registryOf, type Reading } from './readings.js';
import { RunMetrics } from './run-metrics.js';

/** Well within Prometheus's ten seconds. */
const DATABASE_TIMEOUT_MS = 3000;

let ofProcess: Registry | undefined;

/** Its monitors cannot be stopped, so they start once, and only where someone scrapes. */
function processRegistry(): Registry {
  if (!ofProcess) {
    ofProcess = new Registry();
    collectDefaultMetrics({ register: ofProcess, prefix: 'planlock_' });
  }
  return ofProcess;
}

@Injectable()
export class Scraper {
  private readonly records = sharedAnswer(
    () => this.database.read((tx) => readRecords(tx, this.fleet.moment)),
    { timeoutMs: DATABASE_TIMEOUT_MS, freshMs: 0 },
  );

  constructor(
    private readonly database: Database,
    private readonly fleet: Fleet,
    private readonly repositories: Repositories,
    private readonly runs: RunMetrics,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** In Prometheus's text format. */
  async scrape(): Promise<string> {
    const records = await this.records().catch((error: unknown) => {
      if (!(error instanceof UnavailableError))
        this.runtime.logger.error({ err: error }, 'Could not read the metrics');
      return null;
    });
    const gauges = registryOf([
      ...(records ?? []),
      { name: 'database_up', value: Number(records !== null) },
      { name: 'leader', value: Number(this.fleet.isLeader) },
      ...this.readQuotas(),
    ]);
    const text = await Registry.merge([gauges, this.runs.registry, processRegistry()]).metrics();
    const { metricsPrefix } = this.runtime.settings.http;
    return text.replaceAll(/^(# (?:HELP|TYPE) )?planlock_/gm, `$1${metricsPrefix}_`);
  }

  private readQuotas(): Reading[] {
    return this.repositories.forges.flatMap((forge): Reading[] => {
      const quota = forge.lastQuota();
      if (!quota) return [];
      const labels = { forge: forge.host };
      // An idle server may have heard nothing since the period ended.
      const remaining = this.runtime.now() < quota.resetsAt ? quota.remaining : quota.limit;
      return [
        { name: 'forge_rate_limit', labels, value: quota.limit },
        { name: 'forge_rate_limit_remaining', labels, value: remaining },
      ];
    });
  }
}
