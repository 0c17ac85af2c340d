import { off } from './switches.js';

export const SIGN_IN_FLAGS = [
  { name: 'gh-oauth-client-id', description: 'client id for signing in through GitHub' },
  { name: 'gh-oauth-client-secret', description: 'its secret' },
  { name: 'gitea-oauth-client-id', description: 'client id for signing in through Gitea' },
  { name: 'gitea-oauth-client-secret', description: 'its secret' },
  { name: 'oidc-issuer', description: 'URL of an OpenID Connect provider' },
  { name: 'oidc-client-id', description: 'client id at that provider' },
  { name: 'oidc-client-secret', description: 'its secret' },
  {
    name: 'oidc-scopes',
    description: 'scopes to ask the provider for',
    list: true,
    defaultText: 'openid,email,groups',
  },
  { name: 'oidc-user-claim', description: 'claim that names a person', defaultText: 'email' },
  { name: 'oidc-groups-claim', description: 'claim that lists groups', defaultText: 'groups' },
  {
    name: 'oidc-user-map',
    description: 'who people are on the forge, such as dana@example.com=dana',
    list: true,
  },
  {
    name: 'web-default-roles',
    description: 'roles of every forge user: viewer, approver or none',
    list: true,
    defaultText: 'viewer,approver',
  },
  { name: 'web-viewers', description: 'forge users and group:NAME that may read', list: true },
  {
    name: 'web-approvers',
    description: 'forge users and group:NAME that may approve and apply',
    list: true,
  },
  {
    name: 'web-admins',
    description: 'forge users and group:NAME that may unlock and freeze',
    list: true,
  },
  {
    name: 'web-auditors',
    description: 'forge users and group:NAME that may read the whole audit log',
    list: true,
  },
  off('web-basic-auth', 'offer a shared login, which can only read'),
  { name: 'web-username', description: 'name of the shared login', defaultText: 'atlantis' },
  { name: 'web-password', description: 'password of the shared login' },
  { name: 'web-session-ttl', description: 'how long a sign-in lasts', defaultText: '12h' },
  {
    name: 'trusted-proxies',
    description: 'addresses or CIDR ranges whose X-Forwarded-For is believed',
    list: true,
  },
] as const;
