import { sameUser } from '#core/same-user';
import { ROLES, SCOPES, type Role } from '#api/account';
import type { ForgeUser, SignInSettings } from '#config/sign-in-settings';

/** A provider tells groups only at sign-in, and a token may outlast its owner's membership. */
const OIDC_TRUST_MS = 7 * 24 * 3_600_000;

export type Scope = (typeof SCOPES)[number];

export type Identity =
  | { via: 'forge'; host: string; id: number; login: string }
  | { via: 'oidc'; issuer: string; subject: string; name: string; groups: string[] };

export interface Rights {
  roles: Role[];
  scopes: Scope[];
  forgeUsers: ForgeUser[];
}

export function accountIdOf(identity: Identity): string {
  return identity.via === 'forge'
    ? `forge:${identity.host}:${identity.id}`
    : `oidc:${identity.issuer}#${identity.subject}`;
}

/** No forge allows a colon in a login, so nobody from elsewhere passes for a forge user. */
export function nameOf(identity: Identity): string {
  return identity.via === 'forge' ? identity.login : `oidc:${identity.name}`;
}

/** Whether an earlier sign-in still says who someone is. */
export function isVouchedFor(
  account: { identity: Identity; grant: string | null; signedInAt: number },
  settings: SignInSettings,
  now: number,
): boolean {
  const { identity } = account;
  if (identity.via === 'forge') {
    return account.grant !== null && identity.host in settings.forgeClients;
  }
  const trustMs = Math.max(OIDC_TRUST_MS, settings.sessionTtlMs);
  return identity.issuer === settings.oidc?.issuer && now < account.signedInAt + trustMs;
}

export function rightsOf(identity: Identity, settings: SignInSettings): Rights {
  const forgeUsers =
    identity.via === 'forge'
      ? [identity]
      : (settings.oidc?.userMap ?? []).filter(({ name }) => name === identity.name);
  const ownGroups = identity.via === 'oidc' ? identity.groups : [];
  const granted = settings.roles.grants
    .filter(
      ({ users, groups }) =>
        users.some((user) => forgeUsers.some((own) => isSameUser(own, user))) ||
        groups.some((group) => ownGroups.includes(group)),
    )
    .map(({ role }) => role);
  const held = new Set([...granted, ...(forgeUsers.length > 0 ? settings.roles.defaults : [])]);
  const allowed: Record<Scope, boolean> = {
    read: held.size > 0,
    act: held.has('approver') && forgeUsers.length > 0,
    admin: held.has('admin'),
    audit: held.has('auditor'),
  };
  return {
    roles: ROLES.filter((role) => held.has(role)),
    scopes: SCOPES.filter((scope) => allowed[scope]),
    forgeUsers,
  };
}

function isSameUser(a: ForgeUser, b: ForgeUser): boolean {
  return a.host === b.host && sameUser(a.login, b.login);
}
