import { inlineCode } from '#core/comment/inline-code';
import { hostOf } from './forge-host.js';
import type { Problems } from './problems.js';
import { isRepoAllowed, withoutLogin } from './repo-allowlist.js';
import type { ServerSettings } from './settings.js';

type Settings = Pick<ServerSettings, 'forges' | 'repoAllowlist' | 'repoConfig'>;

/** A wrong host or a typo would otherwise leave a repository unserved, or its rules unused. */
export function warnOfUnserved(settings: Settings, problems: Problems): void {
  const { forges, repoAllowlist, repoConfig } = settings;
  const hosts = forges.map(hostOf);
  const isOnAForge = (id: string) => hosts.includes(hostPart(id));
  const start = `start with the forge's host (${hosts.join(', ')})`;

  for (const entry of repoAllowlist) {
    if (/[*!]/.test(hostPart(entry)) || isOnAForge(entry)) continue;
    problems.warn('--repo-allowlist', `${shown(entry)} has no effect. It must ${start}.`);
  }
  for (const { id } of repoConfig.repos) {
    if (typeof id !== 'string' || (isOnAForge(id) && isRepoAllowed(repoAllowlist, id))) continue;
    problems.warn(
      'The repo config',
      `The entry for ${shown(id)} has no effect. Its \`id\` must ${start}, and be on \`--repo-allowlist\`.`,
    );
  }
}

const hostPart = (id: string) => id.replace(/\/.*/s, '').toLowerCase();

const shown = (id: string) => inlineCode(withoutLogin(id));
