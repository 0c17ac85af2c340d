import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeCertificate } from '../../../test/support/certificate.js';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { parseFlagArguments } from './flags/flag-arguments.js';
import { SERVER_FLAGS } from './flags/flag-table.js';
import { loadServerSettings } from './load-settings.js';

const REQUIRED = {
  'gh-user': 'bot',
  'gh-token': 't',
  'gh-webhook-secret': 's',
  'repo-allowlist': '*',
};
const load = (flags, env = {}) => loadServerSettings({ ...REQUIRED, ...flags }, env);
const hook = (more) => ({
  webhooks: JSON.stringify([{ event: 'apply', kind: 'http', url: 'http://127.0.0.1/x', ...more }]),
});
const repos = (text) => ({ 'repo-config-json': text });

it("reads Atlantis's webhooks from the config file", async () => {
  const config = join(scratchDir(), 'config.yaml');
  writeFileSync(
    config,
    `slack-token: xoxb-1
webhook-http-headers: '{"X-A": ["1", "2"]}'
webhooks:
  - { event: apply, kind: slack, channel: deploys, workspace-regex: prod.* }
  - { event: apply, kind: http, url: "http://me:p%40ss@127.0.0.1/in?a=1" }
  - { event: drift, kind: slack, channel: drift }`,
  );

  const { settings, warnings } = await load({ config });

  const [slack, http, ...others] = settings.http.outgoingWebhooks;
  expect(slack.to).toMatchObject({ channel: 'deploys', token: 'xoxb-1' });
  expect(['my-production', 'dev'].map((name) => slack.workspace.test(name))).toEqual([true, false]);
  expect(http.to).toMatchObject({
    url: 'http://127.0.0.1/in?a=1',
    headers: [
      ['X-A', '1'],
      ['X-A', '2'],
      ['Authorization', `Basic ${btoa('me:p@ss')}`],
    ],
  });
  expect(others).toMatchObject([{ event: 'drift', to: { channel: 'drift' } }]);
  expect(warnings).toEqual([]);
});

it.each([
  [hook({ url: 'ftp://s3cret' }), 'must be a URL'],
  [hook({ secret: 's3cret' }), 'openssl rand'],
  [hook({ 'branch-regex': '(' }), 'not a valid RE2'],
  [hook({ event: 'aply' }), 'Did you mean `apply`'],
  [hook({ kind: 'slack', channel: 'a' }), 'needs a `--slack-token`'],
  [{ 'webhook-signing-secret': 's3cret' }, 'openssl rand'],
  [{ 'webhook-http-headers': '{"A": "s3cret' }, 'not valid YAML'],
  [{ 'webhook-http-headers': '{"A": "s3cret\\nB: c"}' }, 'one line'],
  [{ 'webhook-http-headers': '{"Webhook-Id": "s3cret"}' }, 'that Planlock sets'],
  [{ 'gh-team-allowlist': 'ops' }, 'must be `team:command`'],
  [{ 'gh-team-allowlist': ',' }, 'names no team'],
  [{ 'gh-team-allowlist': 'ops:aply' }, 'Did you mean `apply`'],
  [{ 'gitea-team-allowlist': 'ops:apply' }, 'needs `--gitea-user`'],
  [{ 'ssl-key-file': '-----BEGIN s3cret' }, 'needs `--ssl-cert-file`'],
  [{ 'stats-namespace': '1 a' }, 'must start with a letter'],
  [repos('team_authz: { args: [a] }'), '`team_authz.command` is missing'],
  [repos('metrics: { prometheus: { endpoint: /events } }'), 'that Planlock uses'],
])('refuses %j, and shows no secret', async (flags, message) => {
  const error = await load(flags).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain('s3cret');
});

it('hides the TLS key from runs, and refuses a certificate that is not its own', async () => {
  const [one, two] = [makeCertificate(scratchDir()), makeCertificate(scratchDir())];
  const flags = { 'ssl-cert-file': one.certFile, 'ssl-key-file': one.keyFile };

  expect((await load(flags)).settings.execution.hiddenPaths).toContain(one.keyFile);
  await expect(load({ ...flags, 'ssl-key-file': two.keyFile })).rejects.toThrow('unencrypted key');
  writeFileSync(one.certFile, '');
  await expect(load(flags)).rejects.toThrow('a PEM certificate');
});

it('takes empty values, zeros and service links for the default, as Atlantis does', async () => {
  const line = [
    '--bitbucket-token=',
    '--vcs-status-name=',
    '--parallel-pool-size=0',
    '--gh-app-id=0',
  ];
  const env = { ATLANTIS_PORT: 'tcp://10.0.0.1:80', ATLANTIS_SERVICE_HOST: '10.0.0.1' };

  const { settings } = await load(parseFlagArguments(line, SERVER_FLAGS), env);

  expect(settings).toMatchObject({
    port: 4141,
    statusName: 'atlantis',
    execution: { poolSize: 15 },
  });
});
