import type { WriteLimit } from '../write-limits.js';
import type { FlagValues } from './flag-values.js';

const MINUTE_MS = 60_000;
const MOST_WRITES = 10_000;
const HOSTED_GITHUB = /^github\.com$|\.ghe\.com$/;
const GITHUB_LIMITS = [
  { flag: 'gh-writes-per-minute', hosted: 80, perMs: MINUTE_MS },
  { flag: 'gh-writes-per-hour', hosted: 500, perMs: 60 * MINUTE_MS },
] as const;

/** Enterprise Server has no limits unless its administrator sets them. */
export function readGithubWriteLimits(values: FlagValues, baseUrl: string): WriteLimit[] {
  const isHosted = HOSTED_GITHUB.test(new URL(baseUrl).hostname);
  return GITHUB_LIMITS.map(({ flag, hosted, perMs }) => {
    const byDefault = isHosted ? hosted : 0;
    const count = values.isGiven(flag) ? values.integer(flag, 0, MOST_WRITES) : byDefault;
    return { count, perMs };
  }).filter(({ count }) => count > 0);
}
