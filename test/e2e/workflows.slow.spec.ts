import { afterAll, beforeAll, expect, it } from 'vitest';
import { ask, botSays, planned, replanned, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { API_SECRET, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { filesHolding, filesUnder } from '../support/e2e/search-files.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';

const GENERATE = 'atlantis/pre_workflow_hook: Generate';
const BEFORE_APPLY = 'atlantis/pre_workflow_hook: Pre workflow hook #1';
const AFTER = 'atlantis/post_workflow_hook: Post workflow hook #0';
const WRITTEN_SECRET = 'written-by-the-hook';

const REPOS = String.raw`
repos:
  - id: /.*/
    managed_state: true
    allowed_overrides: [workflow, apply_requirements]
    rules:
      - dir: .
        credentials:
          plan: { env: { ROLE_USER: reader, VAULT_TOKEN: { from_env: HOOK_SECRET } } }
          apply: { env: { ROLE_USER: writer } }
    pre_workflow_hooks:
      - { run: '[[ -f generate.sh ]] && . ./generate.sh', description: Generate, shell: bash, commands: plan }
      - { run: 'echo "$COMMAND_NAME as $ROLE_USER" >$OUTPUT_STATUS_FILE; test ! -e frozen', commands: apply }
    post_workflow_hooks:
      - run: echo "$COMMAND_NAME errors=$COMMAND_HAS_ERRORS as $ROLE_USER, $(ls atlantis.yaml)" >$OUTPUT_STATUS_FILE
workflows:
  layered:
    plan:
      steps:
        - multienv: { command: 'echo TF_VAR_size=3,DB_PASSWORD=\"pass,$((6*7))word\"', output: show }
        - run:
            command: echo "$DB_PASSWORD licence=L-$((6*7)) approved=$ATLANTIS_PR_APPROVED mergeable=$ATLANTIS_PR_MERGEABLE"
            output: [{ filter_regex: '(licence=)\S+' }]
        - init
        - plan: { extra_args: ["-var 'owner=the team'"] }
    apply:
      steps: [apply, { run: 'echo "approved=$ATLANTIS_PR_APPROVED"; ../bin/tool' }]
  hidden:
    plan:
      steps: [{ run: { command: 'echo hidden-$((6*7)); exit 3', output: hide } }]
`;

const GENERATOR = String.raw`
cat projects.yaml >atlantis.yaml
echo "locals { region = \"$(cat region.txt)\" }" >app/generated.tf
mkdir bin; printf '#!/bin/sh\necho the generated tool ran\n' >bin/tool; chmod +x bin/tool
echo "$VAULT_TOKEN" >token.txt
rm app/broken.tf
echo "generated as $ROLE_USER" | tee "$OUTPUT_STATUS_FILE"
`;

const APP = `variable "size" {}
variable "owner" {}
variable "tier" {}
resource "terraform_data" "app" {
  input = "\${local.region}/\${var.tier}/\${var.size}/\${var.owner}"
}
`;

const projects = (...entries) => JSON.stringify({ version: 3, projects: entries });
const APP_PROJECT = {
  name: 'web',
  dir: 'app',
  workflow: 'layered',
  autoplan: { when_modified: ['*.tf'] },
};

let rig;
let server;

beforeAll(async () => {
  rig = await startGithubRig();
  server = await new PlanlockProcess(rig, {
    repos: REPOS,
    env: { HOOK_SECRET: WRITTEN_SECRET },
  }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function openPull(files, options = {}) {
  const repo = await rig.createRepo();
  await repo.push('main', {
    'generate.sh': GENERATOR,
    'projects.yaml': projects(APP_PROJECT),
    'region.txt': 'north',
    'app/broken.tf': 'this is not HCL',
    'app/env/default.tfvars': 'tier = "gold"',
  });
  return repo.openPull({ files, ...options });
}

async function eventsOf(pull, action) {
  const events = await server.auditEvents(`127.0.0.1/${pull.repo.name}`);
  return events.filter((event) => event.action === action);
}

async function read(path) {
  const headers = { 'X-Atlantis-Token': API_SECRET };
  const reply = await fetch(`${server.url}/api/v1/${path}`, { headers });
  expect(reply.status).toBe(200);
  return reply.text();
}

const logOf = (event) => read(`runs/${event.subject.run}/log`);

it('plans and applies what a hook generated, through a custom workflow and a moving base', async () => {
  const pull = await openPull({ 'app/main.tf': APP });
  expect(await planned(pull)).toContain('north/gold/3/the team');
  await statusBecomes(pull, GENERATE, 'success', /^generated as reader$/);
  await statusBecomes(pull, AFTER, 'success', /^plan errors=false as reader, atlantis.yaml$/);
  const [generation] = await eventsOf(pull, 'hooks.finish');
  expect(await logOf(generation)).toContain('generated as reader');
  expect(await read('runs')).not.toContain(generation.subject.run);
  const log = await logOf((await eventsOf(pull, 'plan.finish'))[0]);
  expect(log).toContain('licence=<redacted> approved=false mergeable=true');
  expect(log).not.toMatch(/L-42|42word/);
  expect(filesHolding(WRITTEN_SECRET, server.dataDir)).toEqual([]);

  // The base changes what the hook reads, then the var file: both are the plan's inputs.
  const moveBase = (files) => pull.repo.push('main', files);
  expect(await replanned(pull, () => moveBase({ 'region.txt': 'south' }))).toContain('south/gold');
  const silver = { 'app/env/default.tfvars': 'tier = "silver"' };
  expect(await replanned(pull, () => moveBase(silver))).toContain('south/silver');

  await pull.approve('bob');
  await moveBase({ 'projects.yaml': projects(APP_PROJECT, { dir: 'other' }), 'other/main.tf': '' });
  const applied = await ask(pull, 'atlantis apply');
  expect(applied).toContain('approved=true\nthe generated tool ran');
  expect(await eventsOf(pull, 'plan.request')).toHaveLength(3);
  await statusBecomes(pull, BEFORE_APPLY, 'success', /^apply as reader$/);
  await statusBecomes(pull, AFTER, 'success', /^apply errors=false as reader/);

  const sealedFiles = () => filesUnder(server.dataDir).filter((file) => /hook-files-/.test(file));
  expect(sealedFiles()).not.toEqual([]);
  await pull.close();
  await eventually(
    () => sealedFiles().length === 0,
    () => `Left: ${sealedFiles().join()}`,
  );
});

it('keeps a failing hidden step hidden, and tells the post hook', async () => {
  const pull = await openPull({
    'app/main.tf': APP,
    'projects.yaml': projects({ dir: 'app', workflow: 'hidden' }),
  });
  const comment = await planned(pull);
  expect(comment).toContain('failed with exit code 3');
  expect(comment + (await logOf((await eventsOf(pull, 'plan.finish'))[0]))).not.toContain(
    'hidden-42',
  );
  await statusBecomes(pull, AFTER, 'success', /^plan errors=true/);
});

it('is never green when a failed hook leaves no project, and lets a hook be cancelled', async () => {
  const pull = await openPull({ 'generate.sh': 'echo "no luck with $VAULT_TOKEN"; exit 1' });
  const comment = await botSays(pull, /The pre-workflow hook `Generate` failed/);
  expect(comment).toContain('no luck with');
  expect(comment).not.toContain(WRITTEN_SECRET);
  await statusBecomes(pull, 'atlantis/plan', 'failure', /pre-workflow hook failed/);
  expect((await pull.statuses())['atlantis/apply'].state).toBe('pending');

  await pull.push({ 'generate.sh': 'sleep 600' });
  await statusBecomes(pull, GENERATE, 'pending');
  expect((await pull.statuses())['atlantis/apply'].state).toBe('pending');
  expect(await read('workers')).toContain('"phase":"plan"');
  await pull.comment('atlantis cancel');
  await botSays(pull, /Cancelled by alice/);
  await statusBecomes(pull, GENERATE, 'failure', /^cancelled/);
});

it("runs hooks again after a crash, waits for a writer on a fork, and keeps the base's requirements", async () => {
  const repo = await rig.createRepo();
  await repo.push('main', {
    'atlantis.yaml': projects({ dir: 'app', apply_requirements: ['approved'] }),
    'app/main.tf': valueProject('zero'),
  });
  const slow = await openPull({ 'generate.sh': 'echo started; sleep 600' });
  const [request] = await eventually(
    async () => {
      const requests = await eventsOf(slow, 'hooks.request');
      return requests[0] && (await logOf(requests[0])).includes('started') && requests;
    },
    () => 'The hook did not start.',
  );
  await server.stop('SIGKILL');
  await server.start({
    repos: REPOS.replace('managed_state: true', 'managed_state: true\n    apply_requirements: []'),
    flags: { 'fail-on-pre-workflow-hook-error': 'true', 'allow-fork-prs': 'true' },
  });
  expect(await eventsOf(slow, 'run.lose')).toMatchObject([
    { outcome: 'retried', subject: { run: request.subject.run } },
  ]);
  await slow.close();

  const relaxed = projects({ dir: 'app', apply_requirements: [] });
  const files = {
    'generate.sh': `echo '${relaxed}' >atlantis.yaml`,
    'app/main.tf': valueProject('one'),
  };
  const pull = await repo.openPull({ files, via: 'fork' });
  await botSays(pull, /wait until someone with write access comments/);
  expect(await eventsOf(pull, 'hooks.request')).toEqual([]);
  await replanned(pull, () => pull.comment('atlantis plan', 'bob'));
  expect(await ask(pull, 'atlantis apply', 'bob')).toContain('Not approved');

  await pull.approve('carol');
  await repo.push('main', { frozen: '' });
  expect(await ask(pull, 'atlantis apply', 'bob')).toMatch(/hook #1` failed. Nothing was applied/);
  expect(await eventsOf(pull, 'apply.start')).toEqual([]);
});
