export interface OAuthClient {
  clientId: string;
  clientSecret: string;
}

export interface ForgeUser {
  /** As in a repository's id. */
  host: string;
  login: string;
}

export interface OidcSettings extends OAuthClient {
  issuer: string;
  scopes: string[];
  userClaim: string;
  groupsClaim: string;
  /** `name` is the value of `userClaim`. One person may be a user on each forge. */
  userMap: (ForgeUser & { name: string })[];
}

export type RoleName = 'viewer' | 'approver' | 'admin' | 'auditor';

export interface RoleSettings {
  /** What every forge user has. */
  defaults: RoleName[];
  grants: { role: RoleName; users: ForgeUser[]; groups: string[] }[];
}

export interface SignInSettings {
  /** By the forge's host. */
  forgeClients: Record<string, OAuthClient>;
  oidc: OidcSettings | null;
  sharedLogin: { username: string; password: string } | null;
  roles: RoleSettings;
  sessionTtlMs: number;
  /** Addresses and ranges whose `X-Forwarded-For` is believed. */
  trustedProxies: string[];
}
