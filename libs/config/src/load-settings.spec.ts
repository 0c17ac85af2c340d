import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { loadServerSettings, loadStorageSettings } from './load-settings.js';
import { credentialReferences } from './repos/credentials.js';

const GITEA = { 'gitea-user': 'bot', 'gitea-token': 's3cret', 'gitea-webhook-secret': 's3cret' };
const GITHUB = { 'gh-user': '@bot', 'gh-token': 's3cret', 'gh-webhook-secret': 's3cret' };

let home;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'planlock-settings-'));
});
afterEach(() => rmSync(home, { recursive: true }));

function write(name, text = '') {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const load = (given = {}, env = {}) =>
  loadServerSettings({ 'repo-allowlist': '*', ...GITEA, ...given }, { HOME: home, ...env });
const settingsOf = async (given = {}, env = {}) => (await load(given, env)).settings;
const refusalOf = (given = {}, env = {}) =>
  load(given, env).then(
    () => 'accepted',
    (error) => error.message,
  );
const withCredentials = (env) =>
  JSON.stringify({
    repos: [{ id: '/.*/', rules: [{ dir: '**', credentials: { apply: { env } } }] }],
  });

it('warns of allow-list entries and repo config entries that are for no served repository', async () => {
  const warningsFor = async (allowlist, ...ids) => {
    const repos = JSON.stringify({ repos: ids.map((id) => ({ id })) });
    return (await load({ 'repo-allowlist': allowlist, 'repo-config-json': repos })).warnings;
  };

  const served = 'Gitea.com/acme/infra,*.com/other/*,!github.com/acme/infra';
  expect(await warningsFor(served, 'gitea.com/acme/infra', '/other/')).toEqual([]);
  expect(await warningsFor('github.com/acme/*')).toEqual([
    "--repo-allowlist: `github.com/acme/*` has no effect. It must start with the forge's host (gitea.com).",
  ]);
  expect(
    await warningsFor('*/acme/infra', 'github.com/acme/infra', 'gitea.com/acme/infar'),
  ).toEqual([
    expect.stringContaining('The entry for `github.com/acme/infra` has no effect.'),
    expect.stringContaining('The entry for `gitea.com/acme/infar` has no effect.'),
  ]);
});

it('starts from a forge and an allow-list', async () => {
  const { settings, warnings } = await load();
  expect(warnings).toEqual([]);
  expect(settings).toMatchObject({
    host: null,
    port: 4141,
    publicUrl: null,
    apiSecret: null,
    storage: { dataDir: join(home, '.planlock'), encryptionKeyFile: null },
    execution: { sandbox: 'bubblewrap', sandboxMounts: [], providerMirror: null, poolSize: 15 },
    forges: [{ kind: 'gitea', baseUrl: 'https://gitea.com', user: 'bot', token: 's3cret' }],
    allowedCommands: [
      'plan',
      'apply',
      'approve',
      'resolve',
      'recover',
      'abandon',
      'unlock',
      'cancel',
      'version',
    ],
    autoplan: true,
    autoplanModules: true,
    checkoutStrategy: 'merge',
    defaultEngine: null,
    planTtlMs: 86_400_000,
    runTimeoutMs: { plan: 3_600_000, apply: null },
    leaseTimeoutMs: 60_000,
  });
});

describe('sources', () => {
  it('prefers the command line, then PLANLOCK_, then ATLANTIS_, then the file', async () => {
    const config = write('config.yaml', 'port: 4\npass-env: [A, B]');
    const env = { PLANLOCK_PORT: '2', ATLANTIS_PORT: '3', ATLANTIS_CONFIG: config };
    expect((await settingsOf({ port: '0' }, env)).port).toBe(0);
    expect((await settingsOf({}, env)).port).toBe(2);
    expect((await settingsOf({}, { ...env, PLANLOCK_PORT: '' })).port).toBe(3);
    expect(await settingsOf({ config })).toMatchObject({
      port: 4,
      execution: { passEnv: ['A', 'B'] },
    });
  });

  it('finds the storage without needing a forge', async () => {
    const config = write('config.yaml', 'data-dir: ~/data\nport: 1');
    expect(await loadStorageSettings({ config }, { HOME: home })).toEqual({
      dataDir: join(home, 'data'),
      encryptionKeyFile: null,
      databaseUrl: null,
      artifacts: { kind: 'directory', dir: join(home, 'data/artifacts') },
    });
  });

  it('warns of what has no effect, but not of service links or credentials', async () => {
    const { settings, warnings } = await load(
      { 'repo-config-json': withCredentials({ A: { from_env: 'PLANLOCK_KEY' } }) },
      {
        ATLANTIS_PORT: 'tcp://10.0.0.1:80',
        ATLANTIS_PORT_80_TCP_ADDR: '10.0.0.1',
        ATLANTIS_SERVICE_PORT_HTTP: '80',
        ATLANTIS_REDIS_PASSWORD: 's3cret',
        PLANLOCK_KEY: 's3cret',
        PLANLOCK_PLAN_TLL: '1h',
      },
    );
    expect(settings.port).toBe(4141);
    expect(credentialReferences(settings.repoConfig).variables).toEqual(['PLANLOCK_KEY']);
    expect(warnings).toEqual([
      "ATLANTIS_REDIS_PASSWORD: `--redis-password` has no effect: locks are kept in Planlock's database, and its queue is at `--redis-url`.",
      'PLANLOCK_PLAN_TLL: This variable matches no flag, and has no effect. Did you mean `PLANLOCK_PLAN_TTL`?',
    ]);
  });

  it('reports the problems of all sources at once, each with its place', async () => {
    const config = write('config.yaml', 'gh-tokn: s3cret\nlog-level: debgu');
    const repos = write('repos.yaml', 'repos:\n  - id: /.*/\n    managed_state: maybe');
    const message = await refusalOf(
      { config, 'repo-config': repos },
      { ATLANTIS_ENABLE_PROFILING_API: 'true' },
    );
    expect(message.split('\n')).toEqual([
      `${config}:1: \`gh-tokn\` is not a known flag. Did you mean \`gh-token\`?`,
      'ATLANTIS_ENABLE_PROFILING_API: `--enable-profiling-api` is not supported yet with this value. Remove it.',
      `${repos}:3: \`repos[0].managed_state\` must be \`true\` or \`false\`.`,
      `${config}:2: \`--log-level\` must be one of \`debug\`, \`info\`, \`warn\`, \`error\`. Did you mean \`debug\`?`,
    ]);
  });

  it.each(['*s3cret', '!s3cret', '|s3cret', '"s3cret', '[s3cret]', 'a: s3cret'])(
    'does not print the secret in `api-secret: %s`',
    async (value) => {
      const message = await refusalOf({ config: write('c.yaml', `api-secret: ${value}`) });
      expect(message).toContain('c.yaml:1: ');
      expect(message).not.toContain('s3cret');
    },
  );
});

describe('values', () => {
  it.each([
    ['1h30m', { plan: 5_400_000, apply: 5_400_000 }],
    ['plan=500ms,apply=1.5s', { plan: 500, apply: 1500 }],
    ['apply=2h', { plan: 3_600_000, apply: 7_200_000 }],
    ['plan=none', { plan: null, apply: null }],
  ])('reads the run time-out %s', async (text, expected) => {
    expect((await settingsOf({ 'run-timeout': text })).runTimeoutMs).toEqual(expected);
  });

  it("accepts Atlantis's command names", async () => {
    const { settings, warnings } = await load({
      'allow-commands': 'version,plan,import,state,policy_check',
    });
    expect(settings.allowedCommands).toEqual(['plan', 'version', 'import', 'state']);
    expect(warnings).toEqual([]);
  });

  it.each([
    ['ghe.example.com', 'https://ghe.example.com'],
    ['http://127.0.0.1:8080/', 'http://127.0.0.1:8080'],
  ])('reads the GitHub host %s, and a token file', async (host, baseUrl) => {
    const given = { 'gh-hostname': host, 'gh-token': '', 'gh-token-file': write('t', 'token\n') };
    const { forges } = await settingsOf({ ...GITHUB, ...given });
    expect(forges[0]).toMatchObject({ kind: 'github', baseUrl, user: 'bot', token: 'token' });
  });

  it.each([
    [{ 'gitea-webhook-secret': '' }, '`--gitea-webhook-secret` is required'],
    [{ 'gitea-user': '', 'gitea-token': '', 'gitea-webhook-secret': '' }, 'or `--gitea-user`'],
    [{ 'gitea-token': 's3cret\nmore' }, 'must give one token'],
    [{ 'gitea-base-url': 'https://bot:s3cret@host' }, 'no user name'],
    [{ ...GITHUB, 'gh-hostname': 'http://gitea.com:81' }, 'same host'],
    [{ ...GITHUB, 'gh-token': '', 'gh-token-file': 's3cret' }, 'cannot be read'],
    [{ 'repo-allowlist': '' }, 'must name what to serve'],
    [{ 'repo-allowlist': 'https://bot:s3cret@host/a/b' }, 'must not have a scheme'],
    [{ 'repo-allowlist': 'host:3000/a/*' }, 'must not have a port'],
    [{ 'repo-config': 'a', 'repo-config-json': '{}' }, 'give only one'],
    [{ 'allow-commands': 'aply' }, 'Did you mean `apply`?'],
    [{ 'pass-env': 'A=s3cret' }, 'not values'],
    [{ 'plan-ttl': '24' }, 'needs a duration'],
    [{ 'lease-timeout': '0s' }, 'needs a duration'],
    [{ 'run-timeout': '1000h' }, 'to 596h'],
    [{ 'run-timeout': 'init=1m' }, 'takes one duration'],
    [{ port: '70000' }, 'from 0 to 65535'],
  ])('refuses %j', async (given, expected) => {
    const message = await refusalOf(given);
    expect(message).toContain(expected);
    expect(message).not.toContain('s3cret');
  });
});

describe('paths that runs can read', () => {
  it('accepts a neighbour of the data dir', async () => {
    const mount = dirname(write('.planlock-tools/tool'));
    expect((await settingsOf({ 'sandbox-mount': mount })).execution.sandboxMounts).toEqual([mount]);
  });

  it('refuses a mount that is missing or shows the data dir, even through a link', async () => {
    symlinkSync(home, join(home, 'link'));
    expect(await refusalOf({ 'sandbox-mount': '~/nothing' })).toContain('does not exist');
    expect(await refusalOf({ 'sandbox-mount': '~/link' })).toContain('would show the data dir');
    expect(await refusalOf({ 'provider-mirror': home })).toContain('would show the data dir');
    expect(await refusalOf({ 'sandbox-mount': write('.planlock/x') })).toContain(
      'lies in the data',
    );
  });

  it('refuses a mount that shows the key file or a credential', async () => {
    const message = await refusalOf({
      'sandbox-mount': '~/etc',
      'encryption-key-file': write('etc/key'),
      'repo-config-json': withCredentials({ A: { from_file: write('etc/password') } }),
    });
    expect(message).toContain('would show the key file');
    expect(message).toContain('would show the credential');
  });
});
