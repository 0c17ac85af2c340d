import type { ServerRepoConfig } from '../settings.js';
import type { FlagValues } from './flag-values.js';

const FLAG = 'enable-policy-checks';

/** Leaves the policies in only if the flag turns them on. */
export function switchPolicies(values: FlagValues, config: ServerRepoConfig): ServerRepoConfig {
  const { policies, ...withoutPolicies } = config;
  const hasChecks =
    (policies?.sets.length ?? 0) > 0 || config.repos.some((repo) => repo.customPolicyCheck);
  if (values.boolean(FLAG)) {
    const mayGetChecks = config.repos.some((repo) =>
      repo.allowedOverrides?.includes('custom_policy_check'),
    );
    if (!hasChecks && !mayGetChecks) {
      values.refuse(FLAG, 'has nothing to check. Add `policies.policy_sets` to `--repo-config`.');
    }
    return config;
  }
  if (hasChecks || config.repos.some((repo) => repo.policyCheck)) {
    values.warn(FLAG, 'is off, so the policies in the repo config are not checked.');
  }
  return withoutPolicies;
}
