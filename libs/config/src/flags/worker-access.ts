import type { Phase } from '#core/workflow';
import type { ServerSettings } from '../settings.js';
import type { FlagName } from './flag-table.js';
import type { FlagValues } from './flag-values.js';

export const REDIS_SCHEMES = ['redis', 'rediss'] as const;

const ONLY_FOR_RUNS = ['sandbox-mount', 'parallel-pool-size'] as const;

export function checkWorkerToken(values: FlagValues, name: FlagName, token: string): string {
  if (!/^[!-~]{24,}$/.test(token)) {
    const remedy = 'Make one with `openssl rand -hex 32`.';
    values.refuse(name, `needs at least 24 ASCII characters, without spaces. ${remedy}`);
  }
  return token;
}

/** Who runs plans and applies, and how they reach the server. */
export function readWorkerAccess(
  values: FlagValues,
): Pick<ServerSettings, 'redisUrl' | 'embeddedWorkers' | 'workerTokens'> {
  const redisUrl = values.serviceUrl('redis-url', REDIS_SCHEMES);
  const embeddedWorkers = values.boolean('embedded-workers');
  const tokensOf = (role: Phase) => {
    const name = `${role}-worker-token` as const;
    const tokens = values.list(name).map((token) => checkWorkerToken(values, name, token));
    if (tokens.length === 0 && !embeddedWorkers) {
      values.refuse('embedded-workers', `is false, so nothing could ${role}. Set \`--${name}\`.`);
    }
    if (tokens.length > 0 && redisUrl === null) {
      values.refuse(name, 'needs `--redis-url`, through which workers hear of runs.');
    }
    return tokens;
  };
  const workerTokens = { plan: tokensOf('plan'), apply: tokensOf('apply') };
  if (workerTokens.plan.some((token) => workerTokens.apply.includes(token))) {
    values.refuse('apply-worker-token', "must differ from the plan workers', or they could apply.");
  }
  for (const name of embeddedWorkers ? [] : ONLY_FOR_RUNS) {
    if (values.isGiven(name)) values.warn(name, 'does not reach remote workers. Give it to them.');
  }
  return { redisUrl, embeddedWorkers, workerTokens };
}
