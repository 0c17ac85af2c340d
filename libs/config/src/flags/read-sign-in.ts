import { z } from 'zod';
import { inlineCode } from '#core/comment/inline-code';
import { hostOf } from '../forge-host.js';
import type { ForgeSettings } from '../settings.js';
import type { OAuthClient, OidcSettings, SignInSettings } from '../sign-in-settings.js';
import type { FlagValues } from './flag-values.js';
import { readForgeUser, readRoles } from './read-roles.js';
import { readDuration } from './time-settings.js';

const ATLANTIS_PASSWORD = 'atlantis';
const FORGE_PREFIXES = [
  ['github', 'gh'],
  ['gitea', 'gitea'],
  ['gitlab', 'gitlab'],
] as const;
const addressOrRange = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);

function readClient(
  values: FlagValues,
  prefix: 'gh-oauth' | 'gitea-oauth' | 'gitlab-oauth' | 'oidc',
): OAuthClient | null {
  const [id, secret] = [`${prefix}-client-id`, `${prefix}-client-secret`] as const;
  if (!values.isGiven(id) && !values.isGiven(secret)) return null;
  if (!values.isGiven(id)) values.refuse(secret, `needs \`--${id}\`.`);
  if (!values.isGiven(secret)) values.refuse(id, `needs \`--${secret}\`.`);
  if (!values.isGiven('atlantis-url')) {
    values.refuse(id, 'needs `--atlantis-url`, to which people are sent back after signing in.');
  }
  return { clientId: values.text(id), clientSecret: values.text(secret) };
}

function readForgeClients(values: FlagValues, forges: ForgeSettings[]) {
  const clients: Record<string, OAuthClient> = {};
  for (const [kind, prefix] of FORGE_PREFIXES) {
    const client = readClient(values, `${prefix}-oauth`);
    const forge = forges.find((candidate) => candidate.kind === kind);
    if (client && forge) clients[hostOf(forge)] = client;
    else if (client) values.refuse(`${prefix}-oauth-client-id`, `needs \`--${prefix}-user\`.`);
  }
  return clients;
}

function readUserMap(values: FlagValues, hosts: string[]): OidcSettings['userMap'] {
  const map: OidcSettings['userMap'] = [];
  for (const entry of values.list('oidc-user-map')) {
    const [, name, target] = /^(.+)=([^=]+)$/.exec(entry) ?? [];
    if (name === undefined || target === undefined) {
      values.refuse('oidc-user-map', 'takes entries such as `dana@example.com=dana`.');
      continue;
    }
    const user = readForgeUser(values, 'oidc-user-map', target, hosts);
    if (map.some((known) => known.name === name && known.host === user.host)) {
      values.refuse('oidc-user-map', `names ${inlineCode(name)} twice for one forge.`);
    }
    map.push({ name, ...user });
  }
  return map;
}

function readOidc(values: FlagValues, hosts: string[]): OidcSettings | null {
  const client = readClient(values, 'oidc');
  if (!client || !values.isGiven('oidc-issuer')) {
    if (client) values.refuse('oidc-client-id', 'needs `--oidc-issuer`.');
    else if (values.isGiven('oidc-issuer'))
      values.refuse('oidc-issuer', 'needs `--oidc-client-id`.');
    else if (values.isGiven('oidc-user-map')) {
      values.warn('oidc-user-map', 'needs `--oidc-issuer` to count.');
    }
    return null;
  }
  const { protocol, hostname } = new URL(values.url('oidc-issuer'));
  if (protocol === 'http:' && !['127.0.0.1', '[::1]', 'localhost'].includes(hostname)) {
    values.refuse('oidc-issuer', 'must start with `https://`, unless it is on loopback.');
  }
  return {
    ...client,
    // As written: a trailing slash is part of an issuer's name.
    issuer: values.text('oidc-issuer'),
    scopes: [...new Set(['openid', ...values.list('oidc-scopes')])],
    userClaim: values.text('oidc-user-claim'),
    groupsClaim: values.text('oidc-groups-claim'),
    userMap: readUserMap(values, hosts),
  };
}

function readSharedLogin(values: FlagValues): SignInSettings['sharedLogin'] {
  const password = values.text('web-password');
  if (!values.boolean('web-basic-auth')) {
    if (password) values.warn('web-password', 'needs `--web-basic-auth` to count.');
    return null;
  }
  if (password === '' || password === ATLANTIS_PASSWORD) {
    values.refuse(
      'web-basic-auth',
      "needs a `--web-password` other than Atlantis's default. Make one with `openssl rand -hex 16`.",
    );
  }
  return { username: values.text('web-username'), password };
}

function readTrustedProxies(values: FlagValues): string[] {
  const entries = values.list('trusted-proxies');
  if (entries.some((entry) => !addressOrRange.safeParse(entry).success || entry.endsWith('/0'))) {
    values.refuse('trusted-proxies', 'takes addresses or ranges, such as `10.0.0.0/8`.');
  }
  return entries;
}

export function readSignIn(values: FlagValues, forges: ForgeSettings[]): SignInSettings {
  const hosts = forges.map(hostOf);
  return {
    forgeClients: readForgeClients(values, forges),
    oidc: readOidc(values, hosts),
    sharedLogin: readSharedLogin(values),
    roles: readRoles(values, hosts),
    sessionTtlMs: readDuration(values, 'web-session-ttl'),
    trustedProxies: readTrustedProxies(values),
  };
}
