import { dirname } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ask, botSays, replyTo, statusBecomes } from '../support/e2e/conversation.js';
import { apply, auditOf, backendRule, refusal, starting } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { startGithubRig } from '../support/forge/index.js';
import { pgStates, preparePgBackend } from '../support/pg-backend.js';
import { startPostgres } from '../support/services/postgres.js';
import { StateBackend } from '../support/state-backend.js';
import { ECHO_MODULE, rootConfig, unit } from '../support/terragrunt.js';
import { program, tools } from '../support/tools.js';

let rig, server, backend, postgres, database;

const steps = (...list) => ({ steps: list });
const TERRAGRUNT_WORKFLOW = {
  plan: steps(
    { env: { name: 'TG_TF_PATH', command: 'echo "terraform${ATLANTIS_TERRAFORM_VERSION}"' } },
    { run: 'terragrunt plan -input=false -no-color -out $PLANFILE' },
  ),
  apply: steps({ run: 'terragrunt apply -input=false $PLANFILE' }),
};

beforeAll(async () => {
  [rig, backend, postgres] = await Promise.all([
    startGithubRig(),
    StateBackend.start(),
    startPostgres(),
  ]);
  database = await postgres.newDatabase();
  const entry = {
    id: '/.*/',
    allowed_overrides: ['workflow'],
    allow_custom_workflows: true,
    pre_workflow_hooks: [{ run: 'sh generate.sh', description: 'Generate', commands: 'plan' }],
    rules: [backendRule(backend), { dir: 'site', credentials: await preparePgBackend(database) }],
  };
  server = await new PlanlockProcess(rig, {
    repos: JSON.stringify({ repos: [entry], workflows: { terragrunt: TERRAGRUNT_WORKFLOW } }),
    env: { PATH: `${tools.path}:${dirname(await program('terragrunt'))}` },
  }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close(), postgres?.stop()]);
});

/** Writes a file for the lowest layer, and one project for each var file of the highest. */
const GENERATOR = String.raw`set -e
printf north >live/net/region.txt
cat >atlantis.yaml <<'END'
version: 3
workflows:
  site:
    plan:
      steps:
        - env: { name: TF_VAR_engine, command: echo $ATLANTIS_TERRAFORM_DISTRIBUTION }
        - init
        - plan: { extra_args: [-var-file, ../shared.tfvars] }
    apply:
      steps: [apply, { run: 'echo "$PROJECT_NAME is up"' }]
projects:
  - { name: net, dir: live/net }
  - { name: app, dir: live/app, workflow: terragrunt }
END
for file in site/env/*.tfvars; do
  name=$(basename "$file" .tfvars)
  [ "$name" = prod ] && engine=terraform || engine=opentofu
  echo "  - { name: $name, dir: site, workspace: $name, workflow: site, depends_on: [app],"
  echo "      terraform_distribution: $engine }"
done >>atlantis.yaml
`;

const site = () => `terraform {
  backend "pg" {}
}
variable "size" {}
variable "owner" {}
variable "engine" {}
data "terraform_remote_state" "app" {
  backend = "http"
  config  = { address = "${backend.address('app')}" }
}
locals { app = data.terraform_remote_state.app.outputs.id }
resource "terraform_data" "site" {
  input = "\${var.size} \${terraform.workspace} of \${var.owner} by \${var.engine} on \${local.app}"
}
output "id" { value = terraform_data.site.output }
`;

it('takes a generated monorepo of three layers from pull to all applied', async () => {
  const repo = await rig.createRepo({
    'generate.sh': GENERATOR,
    'shared.tfvars': 'owner = "acme"\n',
    'modules/echo/main.tf': ECHO_MODULE,
    'live/root.hcl': rootConfig(backend),
  });
  const pull = await repo.openPull({
    files: {
      'live/net/terragrunt.hcl': unit('"net-${file("region.txt")}"'),
      'live/app/terragrunt.hcl': unit('"app in ${dependency.net.outputs.id}"', { net: '../net' }),
      'site/main.tf': site(),
      'site/env/staging.tfvars': 'size = "small"\n',
      'site/env/prod.tfvars': 'size = "large"\n',
    },
  });
  const published = () => statusBecomes(pull, 'atlantis/plan', 'success', /^4\/4/);
  const approveAndApply = async () => {
    await ask(pull, 'atlantis approve', 'bob');
    return apply(pull);
  };
  /** Returns the apply's report, once the plans that follow from it are published. */
  async function applyLayer(...nextPlans) {
    const since = (await pull.botComments()).length;
    const report = await approveAndApply();
    for (const pattern of nextPlans) await botSays(pull, pattern, since);
    await published();
    return report;
  }

  const first = await botSays(pull, /^## /);
  expect(first).toContain('"net-north"');
  expect(first).toContain('will create the workspace `staging`');
  await published();
  await statusBecomes(pull, 'atlantis/pre_workflow_hook: Generate', 'success');
  expect(await refusal(pull, '-p net')).toEqual([starting('**Not approved.**')]);
  expect(backend.writes).toEqual([]);

  expect(await applyLayer(/"app in net-north"/)).toContain('## Applied 1 of 4');
  expect(
    await applyLayer(/will create the workspace `prod`/, /will create the workspace `staging`/),
  ).toContain('## Applied 1 of 3');
  expect(await pgStates(database)).toEqual({});

  const staging = 'small staging of acme by tofu on app in net-north';
  const prod = 'large prod of acme by terraform on app in net-north';
  expect(await applyLayer(new RegExp(staging), new RegExp(prod))).toContain('## Applied 2 of 2');
  expect(await refusal(pull, '-p prod')).toEqual([starting('**Not approved.**')]);
  const last = await approveAndApply();
  expect(last).toContain('staging is up');
  expect(last).toContain('prod is up');
  await statusBecomes(pull, 'atlantis/apply', 'success', /^4\/4 projects applied/);

  const states = await pgStates(database);
  expect(Object.keys(states).toSorted()).toEqual(['prod', 'staging']);
  expect([states.staging.outputs.id.value, states.prod.outputs.id.value]).toEqual([staging, prod]);
  expect(backend.writes.filter(({ state }) => state.includes('mock'))).toEqual([]);
  const starts = await auditOf(server, pull, 'apply.start');
  expect(starts.map(({ subject, details }) => [subject.dir, details.approvers])).toEqual(
    ['live/net', 'live/app', 'site', 'site', 'site', 'site'].map((dir) => [dir, ['bob']]),
  );
  await replyTo(pull, () => pull.merge(), /^Locks were released/);
}, 600_000);
