import { readDownloads } from './flags/read-engines.js';
import { readExecution } from './flags/execution-settings.js';
import { warnOfUnknownVariables, type Environment } from './flags/flag-sources.js';
import { WORKER_FLAGS } from './flags/flag-table.js';
import { FlagValues } from './flags/flag-values.js';
import { checkWorkerToken, REDIS_SCHEMES } from './flags/worker-access.js';
import { Problems } from './problems.js';
import { LOG_LEVELS, type WorkerSettings } from './settings.js';

const REQUIRED = ['role', 'server-url', 'worker-token', 'redis-url'] as const;

/** `given` is the command line, keyed by flag name. Throws one `UserError` for all problems. */
export async function loadWorkerSettings(
  given: Record<string, string | boolean>,
  env: Environment,
): Promise<{ settings: WorkerSettings; warnings: string[] }> {
  const problems = new Problems();
  const values = await FlagValues.collect(given, env, problems);
  for (const name of REQUIRED) if (!values.isGiven(name)) values.refuse(name, 'is required.');
  problems.throwIfAny();

  const dataDir = values.absolute(values.text('data-dir'));
  const settings: WorkerSettings = {
    role: values.oneOf('role', ['plan', 'apply']),
    serverUrl: values.url('server-url'),
    token: checkWorkerToken(values, 'worker-token', values.text('worker-token')),
    redisUrl: values.serviceUrl('redis-url', REDIS_SCHEMES) ?? '',
    dataDir,
    host: values.text('host') || null,
    healthPort: values.isGiven('health-port') ? values.integer('health-port', 0, 65_535) : null,
    logLevel: values.oneOf('log-level', LOG_LEVELS),
    downloads: await readDownloads(values, dataDir),
    execution: await readExecution(values, { dataDir, encryptionKeyFile: null }, { repos: [] }),
  };
  values.warnOfAllBut(WORKER_FLAGS, 'is for servers. A worker needs none of their secrets');
  warnOfUnknownVariables(env, [], problems);
  problems.throwIfAny();
  return { settings, warnings: problems.warnings };
}
