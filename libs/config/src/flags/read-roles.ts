import { inlineCode } from '#core/comment/inline-code';
import type { ForgeUser, RoleName, RoleSettings } from '../sign-in-settings.js';
import type { FlagName } from './flag-table.js';
import type { FlagValues } from './flag-values.js';

const ROLES: RoleName[] = ['viewer', 'approver', 'admin', 'auditor'];
const GROUP = 'group:';

/** A bare login is refused where there are two forges, on which it may be two people. */
export function readForgeUser(
  values: FlagValues,
  flag: FlagName,
  entry: string,
  hosts: string[],
): ForgeUser {
  const [, named, login = ''] = /^(?:([^/]+)\/)?@?(\w[\w.-]*)$/.exec(entry) ?? [];
  const host = named?.toLowerCase() ?? (hosts.length === 1 ? hosts[0] : undefined) ?? '';
  if (login === '' || !hosts.includes(host)) {
    const example = hosts.length === 1 ? 'dana' : `${hosts[0] ?? 'github.com'}/dana`;
    values.refuse(
      flag,
      `names ${inlineCode(entry)}, which is no forge user such as \`${example}\`.`,
    );
  }
  return { host, login };
}

function readDefaults(values: FlagValues): RoleName[] {
  const names = values.list('web-default-roles');
  const roles = names.filter((name) => name === 'viewer' || name === 'approver');
  if (roles.length < names.length && names.join() !== 'none') {
    values.refuse('web-default-roles', 'takes `viewer` and `approver`, or `none`.');
  }
  return roles;
}

export function readRoles(values: FlagValues, hosts: string[]): RoleSettings {
  const grants = ROLES.map((role) => {
    const flag = `web-${role}s` as const;
    const entries = values.list(flag);
    return {
      role,
      users: entries
        .filter((entry) => !entry.startsWith(GROUP))
        .map((entry) => readForgeUser(values, flag, entry, hosts)),
      groups: entries
        .filter((entry) => entry.startsWith(GROUP))
        .map((entry) => entry.slice(GROUP.length)),
    };
  });
  return { defaults: readDefaults(values), grants };
}
