import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from 'vitest';
import { loadServerSettings } from './load-settings.js';

const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const KEY = privateKey.export({ type: 'pkcs1', format: 'pem' }) as string;
const APP = {
  'repo-allowlist': 'github.com/acme/*',
  'gh-app-id': '12',
  'gh-app-key': KEY,
  'gh-webhook-secret': 'webhook-secret',
};
const load = (flags) => loadServerSettings({ ...APP, ...flags }, { HOME: '/home/planlock' });

it("reads Atlantis's flags for an App", async () => {
  const { settings, warnings } = await load({
    'gh-app-key': KEY.replaceAll('\n', '\\n'),
    'gh-app-slug': 'ours',
    'gh-app-installation-id': '7',
    'write-git-creds': true,
    'gh-org': 'acme',
    'gh-allow-mergeable-bypass-apply': 'true',
  });

  expect(settings.forges).toMatchObject([
    { app: { id: '12', key: KEY, slug: 'ours', installationId: 7, moduleRepos: 'all' } },
  ]);
  expect(JSON.stringify(warnings)).toMatch(/planlock github-app.*never waits for the apply/s);
});

it.each([
  [{}, null],
  [{ 'write-git-creds': true, 'gh-module-token': 'reads' }, null],
  [{ 'write-git-creds': true, 'gh-module-repos': 'Modules' }, ['modules']],
])('with %j lets init read %j', async (flags, moduleRepos) => {
  expect((await load(flags)).settings.forges[0].app).toMatchObject({ moduleRepos });
});

it.each([
  ['since `--gh-app-key` is given', { 'gh-app-id': '0' }],
  ['`--gh-app-key-file` is required', { 'gh-app-key': '' }],
  ['holds no RSA private key', { 'gh-app-key': KEY.slice(0, 200) }],
  ['names a file that cannot be read', { 'gh-app-key': '', 'gh-app-key-file': KEY }],
  ['and a GitHub App: give only one', { 'gh-token': 'token' }],
  ['`--gh-webhook-secret` is required', { 'gh-webhook-secret': '' }],
  ['needs `--write-git-creds`', { 'gh-module-repos': 'modules' }],
  ['without owner', { 'write-git-creds': true, 'gh-module-repos': 'acme/modules' }],
])('says "%s", and never shows the key', async (message, flags) => {
  const error: any = await load(flags).catch((failure) => failure);

  expect(error.message).toContain(message);
  expect(error.message).not.toContain(KEY.split('\n')[1]);
});
