import { expect, it } from 'vitest';
import { loadServerSettings } from './load-settings.js';
import { loadWorkerSettings } from './load-worker-settings.js';
import { resolveProject } from './resolve.js';

const ENV = { HOME: '/nonexistent' };
const FORGE = { 'gitea-user': 'bot', 'gitea-token': 's3cret', 'gitea-webhook-secret': 's3cret' };

const load = (given) => loadServerSettings({ 'repo-allowlist': '*', ...FORGE, ...given }, ENV);
const withRules = (...rules) => ({
  'repo-config-json': JSON.stringify({ repos: [{ id: '/.*/', rules }] }),
});

it('gives a project the last network rule that matches it, whole', async () => {
  const { settings } = await load(
    withRules(
      { dir: 'prod/**', network: { allow: ['*.Example.com', '[::FFFF:10.0.0.1]:5432'] } },
      { dir: 'prod/offline', network: 'none' },
      { dir: '**', approvals: { count: 2 } },
    ),
  );
  const networkOf = (dir) =>
    resolveProject(settings.repoConfig, 'host/acme/infra', { dir, workspace: 'default' }).network;

  expect(networkOf('prod/app').allow).toEqual([
    { host: '*.example.com', port: null },
    { host: '10.0.0.1', port: 5432 },
  ]);
  expect(networkOf('prod/offline')).toEqual({ allow: [] });
  expect(networkOf('staging')).toBeUndefined();
});

it.each([
  'https://a.test',
  'a.test/x',
  '10.0.0.0/8',
  '10.0.*',
  'a.test:0',
  'a.test:70000',
  '::1',
  'a..test',
  '**.test',
  'u@a.test',
])('refuses the host %s', (host) =>
  expect(load(withRules({ dir: '**', network: { allow: [host] } }))).rejects.toThrow(
    /network.allow\[0\]` must be a host/,
  ),
);

it.each([['all'], [['a.test']], [{}], [{ allow: 'a.test' }], [{ deny: [] }]])(
  'refuses the network rule %j',
  (network) => expect(load(withRules({ dir: '**', network }))).rejects.toThrow('rules[0].network'),
);

it('refuses a network rule without a sandbox, and warns of loopback without a port', async () => {
  const rules = withRules({ dir: '**', network: { allow: ['localhost'] } });

  await expect(load({ ...rules, sandbox: 'none' })).rejects.toThrow('cannot enforce a `network`');
  expect((await load(rules)).warnings).toEqual([expect.stringContaining('Name the port')]);
});

it("reads a worker's limits", async () => {
  const { settings, warnings } = await loadWorkerSettings(
    {
      role: 'plan',
      'server-url': 'http://server.test',
      'worker-token': 'x'.repeat(40),
      'redis-url': 'redis://redis.test',
      'max-run-memory': '1.5Gi',
      'max-run-disk': 'none',
      'max-run-output': '10MB',
    },
    ENV,
  );

  expect(warnings).toEqual([]);
  expect(settings.execution.limits).toEqual({
    memory: 1.5 * 2 ** 30,
    processes: 512,
    fileSize: 2 ** 33,
    disk: Infinity,
    bundle: 2 ** 33,
    output: 10_000_000,
  });
});

it.each([
  ['max-run-memory', '512'],
  ['max-run-disk', '0GiB'],
  ['max-run-processes', '1'],
])('refuses --%s=%s', (flag, value) =>
  expect(load({ [flag]: value })).rejects.toThrow(`\`--${flag}\` must be`),
);
