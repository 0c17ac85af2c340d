import { expect, it } from 'vitest';
import { isInitStep, withInitAccess } from './init-access.js';
import { moduleAddress, refusalOf } from './source-rules.js';

it.each([
  ['acme/vpc/aws', 'registry.opentofu.org/acme/vpc/aws'],
  ['app.terraform.io/Acme/vpc/aws//modules/a', 'app.terraform.io/acme/vpc/aws'],
  ['github.com/acme/vpc', 'github.com/acme/vpc'],
  ['git@github.com:acme/vpc.git//aws?ref=v1', 'github.com/acme/vpc'],
  ['git::ssh://git@github.com/acme/vpc.git', 'github.com/acme/vpc'],
  ['git::https://git.test:8443/acme/vpc.git?ref=a/../b', 'git.test:8443/acme/vpc'],
  ['git::https://github.com@other.test/acme/vpc', 'other.test/acme/vpc'],
  ['git::https://other.test?@github.com/acme/vpc', 'other.test'],
  ['git::https://other.test#@github.com/acme/vpc', null],
  ['git::https://github.com/acme/../other/vpc', null],
  ['git::https://github.com/acme/%2e%2e/other/vpc', null],
  ['git::file:///srv/vpc', null],
  ['/srv/vpc', null],
])('reads the module source %s as %s', (source, address) => {
  expect(moduleAddress(source, 'opentofu')).toBe(address);
});

it('names what is refused without its password, and allows all where there is no list', () => {
  const used = { providers: ['a.test/b/c'], modules: ['https://me:secret@a.test/%41?key=secret'] };

  expect(refusalOf({}, used, 'terraform')).toBeNull();
  expect(refusalOf({ providers: ['a.test/*/*'], modules: [] }, used, 'terraform')).toMatch(
    /^The server does not allow the module https:\/\/a\.test\/%41 in this project\. Allowed modules: none\./,
  );
});

it.each([
  ['terraform$ATLANTIS_TERRAFORM_VERSION init -input=false >/dev/null\n', true],
  ['tofu -chdir=app init \\\n -upgrade', true],
  ['terragrunt init', true],
  ['terraform init && terraform plan', false],
  ['terraform init\nterraform plan', false],
  ['terraform init $(./script)', false],
  ['terraform plan -out init', false],
])('takes %j for an init step: %s', (command, expected) => {
  expect(isInitStep({ kind: 'run', command, output: 'show' })).toBe(expected);
});

it("adds to the run's own git settings, and keeps its own registry token", () => {
  const env = withInitAccess(
    { GIT_CONFIG_COUNT: '1', TF_TOKEN_my__tfe_test: 'own' },
    {
      git: [{ baseUrl: 'https://git.test', username: 'bot', token: 'read' }],
      registries: ['my-tfe.test', 'app.terraform.io'].map((host) => ({ host, token: 'shared' })),
    },
  );

  expect(env).toMatchObject({ GIT_CONFIG_COUNT: '5', TF_TOKEN_app_terraform_io: 'shared' });
  expect(Object.keys(env).filter((name) => /tfe|KEY_0/.test(name))).toEqual(['TF_TOKEN_my__tfe_test']);
});
