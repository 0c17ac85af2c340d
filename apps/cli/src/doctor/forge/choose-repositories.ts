import { forgeOf, hostOf } from '#config/forge-host';
import { isRepoAllowed, repoIdProblem, withoutLogin } from '#config/repo-allowlist';
import type { ServerSettings } from '#config/settings';
import { failure, listed, unchecked, type Verdict } from '../finding.js';

/** Each takes about ten requests, out of the quota that the running server needs. */
const MOST_UNNAMED = 25;

type Settings = Pick<ServerSettings, 'forges' | 'repoAllowlist' | 'repoConfig'>;

function distinct(ids: string[]): string[] {
  const withHost = ids.map((id) => id.replace(/^[^/]*/, (host) => host.toLowerCase()));
  return [...new Map(withHost.map((id) => [id.toLowerCase(), id])).values()];
}

function faultOf({ forges, repoAllowlist }: Settings, id: string): Verdict | null {
  const problem = id.includes('*') ? 'must not have a `*`' : repoIdProblem(id);
  const shown = withoutLogin(id);
  if (problem !== null) return failure(`${shown} ${problem}.`, 'Correct --repo.');
  if (!forgeOf(forges, id)) {
    const remedy = `Start the id with one of: ${listed(forges.map(hostOf))}.`;
    return failure(`${shown} is on no forge that the server is configured for.`, remedy);
  }
  if (isRepoAllowed(repoAllowlist, id)) return null;
  return failure(`The server does not serve ${shown}.`, 'Add it to --repo-allowlist.');
}

/** Those named, or else those that the settings spell out and those that have sent a webhook. */
export function chooseRepositories(settings: Settings, named: string[], heardFrom: string[]) {
  const { repoAllowlist, repoConfig } = settings;
  const isServed = (id: string) => faultOf(settings, id) === null;
  const faultsOf = (ids: string[]) => distinct(ids).flatMap((id) => faultOf(settings, id) ?? []);
  if (named.length > 0) return { ids: distinct(named).filter(isServed), verdicts: faultsOf(named) };

  const allowed = repoAllowlist.filter((entry) => !entry.startsWith('!'));
  const exact = allowed.filter((entry) => !entry.includes('*'));
  const configured = repoConfig.repos.flatMap(({ id }) => (typeof id === 'string' ? id : []));
  const ids = distinct([...exact, ...configured, ...heardFrom]).filter(isServed);
  const verdicts = faultsOf(exact.filter((id) => isRepoAllowed(repoAllowlist, id)));
  const remedy = 'Name them with --repo HOST/OWNER/NAME.';
  const wildcards = allowed.filter((entry) => entry.includes('*'));
  if (wildcards.length > 0) {
    const reason = `Repositories under ${listed(wildcards)} are left out, unless the repo config names them or they have sent a webhook.`;
    verdicts.push(unchecked(reason, remedy));
  }
  if (ids.length > MOST_UNNAMED) {
    const reason = `Left out, to spare the forge's quota: ${listed(ids.slice(MOST_UNNAMED))}.`;
    verdicts.push(unchecked(reason, remedy));
  }
  return { ids: ids.slice(0, MOST_UNNAMED), verdicts };
}
