import { expect, it } from 'vitest';
import { Problems } from '#config/problems';
import { readRepoConfig } from '#config/repos/repo-config';
import { checkCredentials } from './check-credentials.js';

const role = (name: string) => ({ aws: { role_arn: `arn:aws:iam::111122223333:role/${name}` } });
const env = (variables: object) => ({ env: variables });
const rule = (dir: string, plan?: object, apply?: object, more = {}) => ({
  dir,
  credentials: { plan, apply },
  ...more,
});

async function judge(
  rules: object[],
  { variables = {}, passEnv = [], more = [], remote = [], sandbox }: any = {},
) {
  const problems = new Problems();
  const text = JSON.stringify({ repos: [{ id: '/.*/', rules }, ...more] });
  const repoConfig = readRepoConfig(text, 'repos.yaml', problems);
  problems.throwIfAny();
  const settings: any = {
    repoConfig,
    embeddedWorkers: true,
    workerTokens: { plan: [], apply: remote },
    execution: { passEnv, sandbox },
  };
  const verdicts = await checkCredentials(settings, [], variables);
  return verdicts.map(({ outcome, message }) => `${outcome}: ${message}`);
}

const like = (...patterns: RegExp[]) => patterns.map((one) => expect.stringMatching(one));

it('passes different roles and secrets, whatever region and address they share', async () => {
  const both = { AWS_REGION: 'eu-west-1', VAULT_ADDR: { from_env: 'ADDR' } };
  const plan = { ...role('plan'), ...env({ ...both, TOKEN: 'a' }) };
  const apply = { ...role('apply'), ...env({ ...both, TOKEN: 'b' }) };

  expect(await judge([rule('**', plan, apply)], { variables: { ADDR: 'x' } })).toEqual(like(/^ok/));
});

const provider = 'projects/1/locations/global/workloadIdentityPools/a/providers/b';
const account = 'ci@acme.iam.gserviceaccount.com';
const keyOf = (id: string) =>
  env({ GOOGLE_CREDENTIALS: JSON.stringify({ client_email: account, private_key: id }) });
const guid = 'aaaaaaaa-0000-0000-0000-000000000000';
const azure = (id: string) => ({ azure: { client_id: id, tenant_id: guid } });

it.each([
  ['one role', role('ci'), role('ci')],
  ['one role, once as a variable', env({ AWS_ROLE_ARN: role('ci').aws.role_arn }), role('ci')],
  ['two keys of one service account', keyOf('1'), keyOf('2')],
  [
    'a key and an identity of one account',
    keyOf('1'),
    { gcp: { provider, service_account: account } },
  ],
  ['one client id in two cases', azure(guid), azure(guid.toUpperCase())],
  ['two variables of one value', env({ A: { from_env: 'X' } }), env({ B: { from_env: 'Y' } })],
  ['one password in a URL', env({ DB_URL: 'pg://u:p@h' }), env({ DB_URL: 'pg://u:p@h' })],
])('fails %s', async (_name, plan, apply) => {
  const lines = await judge([rule('**', plan, apply)], { variables: { X: 'v', Y: 'v' } });

  expect(lines).toEqual(
    like(/^failure: repos\[0\]\.rules\[0\] \(\*\*\): plan and apply have the same/),
  );
});

it('only warns of a shared token beside separate roles', async () => {
  const token = env({ TF_TOKEN_registry: 't' });

  const lines = await judge([rule('**', { ...role('a'), ...token }, { ...role('b'), ...token })]);

  expect(lines).toEqual(like(/^warning: .*the same TF_TOKEN_registry/));
});

it.each([
  ['**', 'prod/**', {}],
  ['prod/**', '**/db', {}],
  ['*/db', 'prod/*', {}],
  ['{dev,prod}/eu-[12]', 'prod/eu-*', {}],
  ['envs/**', 'envs/*/db', {}],
  ['**', '**', { workspace: 'prod-*' }],
])('finds a role that is shared only where %s meets %s', async (first, second, more) => {
  const lines = await judge([
    rule(first, role('ci'), role('write')),
    rule(second, undefined, role('ci'), more),
  ]);

  expect(lines).toContainEqual(
    expect.stringMatching(/^failure: .*\[0\].* \+ .*\[1\].*the same aws/),
  );
});

it('combines the rules of several entries, but not of two repositories', async () => {
  const entry = (id: string, ...rules: object[]) => ({ id, rules });
  const more = [
    entry('example.test/a/one', rule('**', undefined, role('read'))),
    entry('/two$/', rule('**', undefined, role('two'))),
  ];

  const lines = await judge([rule('**', role('read'), role('write'))], { more });

  expect(lines).toEqual(like(/^failure: .* \+ repos\[1\][^+]*$/, /^ok: [^+]* \+ repos\[2\]/));
});

it("fails a plan that holds another project's write role", async () => {
  const lines = await judge([
    rule('prod/**', role('prod-read'), role('admin')),
    rule('dev/**', role('admin'), role('dev-write')),
  ]);

  expect(lines).toEqual(like(/^failure: .*prod.*given to the plans of .*dev/, /^ok: .*dev/));
});

it('warns of a rule whose fault a later one covers', async () => {
  const lines = await judge([rule('a', role('ci'), role('ci')), rule('**', role('read'))]);

  expect(lines).toContainEqual(expect.stringMatching(/^warning: .*\(a\) gives plan and apply/));
});

it('counts passed variables for both phases', async () => {
  const options = { variables: { AWS_SECRET_ACCESS_KEY: 's', W: 's' }, passEnv: ['AWS_*'] };
  const apply = env({ AWS_SECRET_ACCESS_KEY: { from_env: 'W' } });
  const passed = /^warning: --pass-env gives both phases AWS_SECRET_ACCESS_KEY/;

  expect(await judge([], options)).toEqual(like(/^failure: --pass-env/, passed));
  expect(await judge([rule('**', undefined, apply)], options)).toEqual(like(/^failure/, passed));
  expect(await judge([rule('**', role('a'), role('b'))], options)).toEqual(like(/^ok/, passed));
});

it('warns that different variables keep nothing apart without a sandbox', async () => {
  const rules = [rule('**', role('a'), env({ TOKEN: { from_env: 'W' } }))];

  const lines = await judge(rules, { variables: { W: 'w' }, sandbox: 'none' });

  expect(lines).toContainEqual(expect.stringMatching(/^warning: Without a sandbox/));
});

it('never passes what it could not compare', async () => {
  const oidc = { oidc: { audience: 'vault' } };
  const apply = env({ TOKEN: { from_env: 'W' } });

  expect(await judge([])).toEqual(like(/^warning: No rule/));
  expect(await judge([rule('**', role('a'))])).toEqual(like(/^warning: .*apply has no/));
  expect(await judge([rule('**', oidc, oidc)])).toEqual(like(/^unchecked: .*claims/));
  expect(await judge([rule('**', role('a'), apply)])).toEqual(
    like(/^failure: .*W, which/, /^unchecked/),
  );
  expect(
    await judge([rule('**', role('a'), apply)], { variables: { W: 'w' }, remote: ['t'] }),
  ).toEqual(like(/^ok/, /^unchecked: Remote apply workers read W/));
});
