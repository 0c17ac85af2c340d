import { expect, it } from 'vitest';
import { isInitStep, withInitAccess } from './init-access.js';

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
  expect(Object.keys(env).filter((name) => /tfe|KEY_0/.test(name))).toEqual([
    'TF_TOKEN_my__tfe_test',
  ]);
});
