import { hostOf } from '#config/forge-host';
import type { ServerSettings } from '#config/settings';
import type { PlanRunSpec } from '#core/run-gateway';
import type { Repository } from '../repositories/repositories.js';

/** The tokens for a plan's `init`. This is asked at each claim and outside any transaction. */
export async function initAccessFor(
  { initAccess, forges }: ServerSettings,
  repository: Repository | null,
): Promise<Pick<PlanRunSpec, 'initAccess'>> {
  const token = await repository?.forge.app?.issueModuleToken(repository.name);
  const own = forges.find((forge) => hostOf(forge) === repository?.forge.host);
  const issued = own && token ? [{ baseUrl: own.baseUrl, username: own.user, token }] : [];
  const git = [...initAccess.git, ...issued];
  const { registries } = initAccess;
  return git.length + registries.length > 0 ? { initAccess: { git, registries } } : {};
}
