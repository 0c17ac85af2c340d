import type { ServerSettings } from '#config/settings';
import type { PlanRunSpec } from '#core/run-gateway';

/**
 * The tokens for a plan's `init`. This is asked at each claim and outside any transaction, so a
 * forge that can issue a read-only token for one run belongs here.
 */
export function initAccessFor({ initAccess }: ServerSettings): Pick<PlanRunSpec, 'initAccess'> {
  return initAccess.git.length + initAccess.registries.length > 0 ? { initAccess } : {};
}
