import { expect, it } from 'vitest';
import { loadServerSettings } from './load-settings.js';

const GITEA = { 'gitea-user': 'bot', 'gitea-token': 't', 'gitea-webhook-secret': 's' };
const GITHUB = { 'gh-user': 'bot', 'gh-token': 't', 'gh-webhook-secret': 's' };
const URL_FLAG = { 'atlantis-url': 'https://planlock.example.com' };
const OIDC = {
  ...URL_FLAG,
  'oidc-issuer': 'https://login.example.com/',
  'oidc-client-id': 'id',
  'oidc-client-secret': 'secret',
};

const load = async (given) =>
  (await loadServerSettings({ 'repo-allowlist': '*', ...GITEA, ...given }, {})).settings.signIn;

it('offers no way in, and makes nobody an admin or auditor, by default', async () => {
  const { roles, ...rest } = await load({});
  expect(rest).toMatchObject({ forgeClients: {}, oidc: null, sharedLogin: null });
  expect(roles.defaults).toEqual(['viewer', 'approver']);
  expect(roles.grants.flatMap(({ users, groups }) => [...users, ...groups])).toEqual([]);
});

it('maps one person to a user on each forge', async () => {
  const map = 'd@example.com=github.com/dana,d@example.com=gitea.com/dee';
  expect((await load({ ...GITHUB, ...OIDC, 'oidc-user-map': map })).oidc).toMatchObject({
    issuer: 'https://login.example.com/',
    userMap: [
      { name: 'd@example.com', host: 'github.com', login: 'dana' },
      { name: 'd@example.com', host: 'gitea.com', login: 'dee' },
    ],
  });
});

it.each([
  [{ 'web-basic-auth': true }, 'needs a `--web-password`'],
  [{ 'web-basic-auth': true, 'web-password': 'atlantis' }, "other than Atlantis's default"],
  [{ 'gitea-oauth-client-id': 'a', 'gitea-oauth-client-secret': 'b' }, 'needs `--atlantis-url`'],
  [{ ...URL_FLAG, 'gitea-oauth-client-id': 'a' }, 'needs `--gitea-oauth-client-secret`'],
  [{ ...URL_FLAG, 'gh-oauth-client-id': 'a', 'gh-oauth-client-secret': 'b' }, 'needs `--gh-user`'],
  [{ ...OIDC, 'oidc-issuer': 'http://login.example.com' }, 'must start with `https://`'],
  [{ ...OIDC, 'oidc-user-map': 'dana' }, 'takes entries such as'],
  [{ ...OIDC, 'oidc-user-map': 'd=dana,d=dee' }, 'twice'],
  [{ ...GITHUB, 'web-admins': 'dana' }, 'such as `github.com/dana`'],
  [{ 'web-default-roles': 'admin' }, 'takes `viewer` and `approver`'],
  [{ 'trusted-proxies': 'all' }, 'takes addresses or ranges'],
])('refuses %o', async (given, message) => {
  await expect(load(given)).rejects.toThrow(message);
});
