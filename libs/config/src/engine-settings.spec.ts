import { expect, it } from 'vitest';
import { loadServerSettings } from './load-settings.js';
import { resolveProject } from './resolve.js';

const REQUIRED = {
  'repo-allowlist': 'github.com/acme/*',
  'gh-user': 'bot',
  'gh-token': 'token-that-writes',
  'gh-webhook-secret': 'webhook-secret',
};
const load = (flags) => loadServerSettings({ ...REQUIRED, ...flags }, { HOME: '/home/planlock' });
const withRules = (...rules) => ({
  'repo-config-json': JSON.stringify({ repos: [{ id: '/.*/', rules }] }),
});

it("reads Atlantis's flags for engines and private modules", async () => {
  const { settings, warnings } = await load({
    'tf-distribution': 'opentofu',
    'default-tf-version': 'v1.10',
    'tf-download': 'false',
    'write-git-creds': true,
    'gh-module-token': 'token-that-reads',
    'tfe-token': 'registry-token',
    'provider-registries': 'Registry.example.com,registry.terraform.io=https://proxy.example.com/',
  });

  expect(settings).toMatchObject({
    defaultEngine: 'opentofu',
    defaultEngineVersion: '1.10.0',
    downloads: { dir: '/home/planlock/.planlock/downloads', releaseSites: null },
    initAccess: {
      git: [{ baseUrl: 'https://github.com', username: 'bot', token: 'token-that-reads' }],
      registries: [{ host: 'app.terraform.io', token: 'registry-token' }],
    },
  });
  expect(Object.fromEntries(settings.downloads.registries)).toEqual({
    'registry.example.com': 'https://registry.example.com',
    'registry.terraform.io': 'https://proxy.example.com',
  });
  expect(warnings).toEqual([expect.stringContaining('is given only to `init`')]);
});

it.each([
  [{ 'write-git-creds': true }, 'needs a read-only token in `--gh-module-token`'],
  [{ 'gh-module-token': 'token-that-writes' }, "is the bot's own token"],
  [{ 'gitea-module-token': 'token' }, 'a forge that is not set up'],
  [{ 'default-tf-version': '~> 1.9' }, 'must be a version'],
  [{ 'tf-distribution': 'terraform', 'default-tf-distribution': 'opentofu' }, 'contradicts'],
  [{ 'provider-registries': 'https://example.com' }, 'takes host names'],
  [withRules({ dir: '**', sources: { providers: ['*/aws'] } }), 'only at the end'],
  [withRules({ dir: '**', sources: { modules: ['https://github.com/*'] } }), 'without a scheme'],
])('refuses %j', async (flags, message) => {
  await expect(load(flags)).rejects.toThrow(message);
});

it('takes each list of sources from the last rule that has it', async () => {
  const { settings } = await load(
    withRules(
      { dir: 'prod/**', sources: { providers: ['*/*'], modules: ['GitHub.com/acme/*'] } },
      { dir: 'prod/dns', sources: { providers: ['hashicorp/dns'] } },
    ),
  );
  const at = (dir) => resolveProject(settings.repoConfig, 'a/b/c', { dir, workspace: 'default' });

  expect(at('prod/dns').sources).toEqual({
    providers: ['registry.terraform.io/hashicorp/dns', 'registry.opentofu.org/hashicorp/dns'],
    modules: ['github.com/acme/*'],
  });
  expect(at('dev')).not.toHaveProperty('sources');
});
