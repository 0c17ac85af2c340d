import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  ask,
  botSays,
  planned,
  replanned,
  replyTo,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { applied, apply, auditOf, backendRule, refusal, starting } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { API_SECRET } from '../support/e2e/planlock-setup.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { preparePgBackend } from '../support/pg-backend.js';
import { query, startPostgres } from '../support/services/postgres.js';
import { StateBackend } from '../support/state-backend.js';

let rig, server, backend, postgres, database;
const varDir = mkdtempSync(join(tmpdir(), 'planlock-vars-'));

beforeAll(async () => {
  [rig, backend, postgres] = await Promise.all([
    startGithubRig(),
    StateBackend.start(),
    startPostgres(),
  ]);
  database = await postgres.newDatabase();
  const repos = JSON.stringify({
    repos: [
      {
        id: '/.*/',
        allow_custom_workflows: true,
        allowed_overrides: ['workflow'],
        rules: [backendRule(backend), { dir: 'pg', credentials: await preparePgBackend(database) }],
      },
    ],
  });
  const flags = {
    'allow-commands': 'all',
    'enable-regexp-cmd': 'true',
    'var-file-allowlist': varDir,
    'sandbox-mount': varDir,
  };
  server = await new PlanlockProcess(rig, { repos, flags }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close(), postgres?.stop()]);
  rmSync(varDir, { recursive: true });
});

/** Waits until the preview that `act` leads to can be approved. */
async function previewed(pull, label, act) {
  const comment = await replyTo(pull, act, /^## (Import|State removal|Workspace creation) for/);
  await statusBecomes(pull, `atlantis/plan: ${label}`, 'success', /previewed/);
  return comment;
}

const commentCount = async (pull) => (await pull.botComments()).length;
const idsIn = (name) => backend.state(name).resources.map((one) => one.instances[0].attributes.id);

it('imports and forgets only what someone else approved, once, and then plans again', async () => {
  const repo = await rig.createRepo();
  const main = `${backend.block('ops')}resource "terraform_data" "one" {}\n`;
  const pull = await repo.openPull({ files: { 'app/main.tf': main } });
  await planned(pull);
  await pull.approve('bob');

  const preview = await previewed(pull, 'app/default', () =>
    pull.comment('atlantis import terraform_data.one “the id” —verbose', 'carol'),
  );
  expect(preview).toContain('will import `the id` into the state as `terraform_data.one`');
  expect(preview).toContain('Step 1 of the import stage (init)');
  expect(backend.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  // Neither the review of the plan before it counts, nor one by whoever asked.
  await pull.approve('carol');
  expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);

  await pull.approve('bob');
  let since = await commentCount(pull);
  expect(await applied(pull)).toContain('This was to import `the id`');
  expect(idsIn('ops')).toEqual(['the id']);
  expect(await botSays(pull, /^## Plan for/, since)).toContain('No changes');
  await statusBecomes(pull, 'atlantis/apply', 'success', /up to date/);

  const removal = await previewed(pull, 'app/default', () =>
    pull.comment('atlantis state rm terraform_data.one'),
  );
  expect(removal).toContain('terraform_data.one will be removed from the state.');
  await statusBecomes(pull, 'atlantis/apply', 'pending');
  await pull.approve('bob');
  backend.bumpSerial('ops');
  const again = await previewed(pull, 'app/default', async () => {
    expect(await apply(pull)).toContain('the state was written after');
  });
  expect(again).toContain('Planned again because the state was written');
  expect(idsIn('ops')).toEqual(['the id']);

  await ask(pull, 'atlantis approve --accept unmanaged', 'bob');
  since = await commentCount(pull);
  await applied(pull);
  expect(idsIn('ops')).toEqual([]);
  expect(await botSays(pull, /^## Plan for/, since)).toContain('1 to add');
  expect((await pull.statuses())['atlantis/apply'].state).toBe('pending');

  const starts = await auditOf(server, pull, 'apply.start');
  expect(starts.map(({ details }) => [details.operation.kind, details.approvers])).toEqual([
    ['import', ['bob']],
    ['state-rm', ['bob']],
    ['state-rm', ['bob']],
  ]);
  const inConsole = await fetch(`${server.url}/api/v1/plans/${starts[0].subject.plan}`, {
    headers: { 'X-Atlantis-Token': API_SECRET },
  });
  expect(await inConsole.text()).toContain('Import, not a plan.');
});

it.each(['opentofu', 'terraform'])(
  'creates a missing workspace with %s once that is approved',
  async (engine) => {
    const workspaces = async () =>
      (await query(database, 'SELECT name FROM terraform_remote_state.states')).map(
        ({ name }) => name,
      );
    const init = { init: { extra_args: ['-backend-config=state.hcl'] } };
    const files = {
      'pg/main.tf': valueProject('one', 'terraform {\n  backend "pg" {}\n}\n'),
      'pg/state.hcl': 'schema_name = "terraform_remote_state"\n',
      'atlantis.yaml': JSON.stringify({
        version: 3,
        projects: [
          { dir: 'pg', workspace: engine, terraform_distribution: engine, workflow: 'own' },
        ],
        workflows: {
          own: {
            plan: { steps: [{ run: 'echo A step ran' }, init, 'plan'] },
            apply: { steps: [{ run: 'echo A step ran' }, 'apply'] },
          },
        },
      }),
    };
    const pull = await (await rig.createRepo()).openPull({ files });
    const offer = await botSays(pull, /^## /);
    expect(offer).toContain(`will create the workspace \`${engine}\``);
    expect(offer).toContain('schema_name = "terraform_remote_state"');
    await statusBecomes(pull, 'atlantis/plan', 'success');
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);
    expect(await workspaces()).not.toContain(engine);

    await pull.approve('bob');
    expect(await applied(pull, '--verbose')).not.toContain('A step ran');
    expect(await workspaces()).toContain(engine);
    expect(await workspaces()).not.toContain('default');
    expect(await botSays(pull, /^## Plan for/)).toContain('1 to add');
    await statusBecomes(pull, `atlantis/plan: pg/${engine}`, 'success', /1 to add/);
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);
    await pull.approve('bob');
    await applied(pull);
    const starts = await auditOf(server, pull, 'apply.start');
    expect(starts.map(({ details }) => details.operation?.kind)).toEqual([
      'create-workspace',
      undefined,
    ]);
  },
);

it('chooses projects by glob and regular expression, and says what is wrong with a choice', async () => {
  const project = (name) =>
    `${backend.block(name)}variable "v" { default = "" }\nresource "terraform_data" "one" { input = var.v }\n`;
  const projects = [
    { name: 'dev-a', dir: 'envs/a' },
    { name: 'dev-b', dir: 'envs/b' },
    { name: 'blue', dir: 'other', workspace: 'blue' },
  ];
  const repo = await rig.createRepo();
  await repo.push('main', {
    'atlantis.yaml': JSON.stringify({ version: 3, allowed_regexp_prefixes: ['dev-'], projects }),
    'envs/a/main.tf': project('a'),
    'envs/b/main.tf': project('b'),
    'other/main.tf': project('other'),
  });
  const pull = await repo.openPull({ files: { 'README.md': 'Changed.\n' } });
  await statusBecomes(pull, 'atlantis/plan', 'success');

  expect(await ask(pull, 'atlantis version -p dev-.*')).toMatch(
    /dev-a.*OpenTofu v1\.\d+.*\n.*dev-b/,
  );
  expect(await ask(pull, 'atlantis plan -p .*')).toContain('`allowed_regexp_prefixes`');
  expect(await ask(pull, 'atlantis plan -d x/*')).toContain(
    'No project in the workspace `default`',
  );
  expect(await ask(pull, 'atlantis apply -d other')).toContain('Choose one with `-w`: `blue`');
  expect(await ask(pull, 'atlantis import -d envs/* a.b c')).toContain('into one project');

  writeFileSync(join(varDir, 'a.tfvars'), 'v = "from outside"\n');
  const plan = await ask(pull, `atlantis plan -d envs/* -- -var-file ${varDir}/a.tfvars`);
  expect(plan).toMatch(/^## Plan for 2 projects/);
  await statusBecomes(pull, 'atlantis/plan', 'success', /^2\/2/);
  await pull.approve('bob');
  expect(await applied(pull, '-p dev-.*')).toMatch(/^## Applied 2 of 2/);
  expect(backend.states.get('b')).toContain('from outside');

  await replanned(pull, () => pull.push({ 'envs/a/main.tf': null }));
  expect(await ask(pull, 'atlantis state rm -p dev-a terraform_data.one')).toContain(
    'This pull deletes `envs/a`',
  );
});
