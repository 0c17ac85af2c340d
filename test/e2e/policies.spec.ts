import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { ask, planned, statusBecomes } from '../support/e2e/conversation.js';
import { applied, auditOf, refusal, starting } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { startGithubRig } from '../support/forge/index.js';
import { program, tools } from '../support/tools.js';

const EXAMPLES = fileURLToPath(new URL('../../examples/policies', import.meta.url));

/** Breaks the example's policy, and has the hazard `runs-code`. */
const PROJECT = `resource "local_file" "notes" {
  filename = "notes.txt"
  content  = "hello"

  provisioner "local-exec" {
    command = "true"
  }
}
`;

let rig;
let server;

/** The example, with a severity for each of two directories. */
function reposYaml() {
  const text = readFileSync(`${EXAMPLES}/repos.yaml`, 'utf8');
  const config = parse(text.replaceAll('/etc/planlock/policies', EXAMPLES));
  const rules = ['accept', 'block'].map((dir) => ({ dir, hazards: { 'runs-code': dir } }));
  config.repos.push({ id: '/.*/', managed_state: true, rules });
  return JSON.stringify(config);
}

beforeAll(async () => {
  rig = await startGithubRig();
  await rig.createTeam('platform', ['alice', 'carol']);
  server = await new PlanlockProcess(rig, {
    repos: reposYaml(),
    flags: { 'enable-policy-checks': 'true' },
    env: { PATH: `${tools.path}:${dirname(await program('conftest'))}` },
  }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function plannedPull(files) {
  const pull = await (await rig.createRepo()).openPull({ files });
  return { pull, comment: await planned(pull) };
}

it('holds a plan that breaks a policy until an owner approves, but not for a warning', async () => {
  const { pull, comment } = await plannedPull({
    'warn/main.tf': PROJECT,
    'warn/conftest.toml': 'namespace = "other"\n',
  });
  expect(comment).toContain('FAIL - main - local_file.notes can be written by everyone');
  expect(comment).toContain('runs-code');
  await statusBecomes(pull, 'atlantis/policy_check', 'failure', /^1\/1 projects failed/);

  const approval = await ask(pull, 'atlantis approve', 'bob');
  expect(approval).toContain('It cannot be applied yet. **Policy failed.**');
  expect(approval).not.toContain('Next');
  expect(await ask(pull, 'atlantis approve_policies', 'bob')).toContain('not one of its owners');
  expect(await ask(pull, 'atlantis approve_policies', 'alice')).toContain('they are the author');
  expect(await refusal(pull)).toEqual([starting('**Policy failed.**')]);

  expect(await ask(pull, 'atlantis approve_policies --policy-set house-rules', 'carol')).toContain(
    'approved `house-rules`.',
  );
  await statusBecomes(pull, 'atlantis/policy_check', 'success');
  await applied(pull);

  const [start] = await auditOf(server, pull, 'apply.start');
  expect(start.details.policies).toEqual([
    { set: 'house-rules', outcome: 'failed', approvers: ['carol'] },
  ]);
  expect(await auditOf(server, pull, 'policy.approve')).toMatchObject([{ actor: 'carol' }]);
  await statusBecomes(pull, 'atlantis/apply', 'success');
  await statusBecomes(pull, 'atlantis/policy_check', 'success');
});

it('applies a hazard once it is accepted, and never one that is blocked', async () => {
  const main = PROJECT.replace('\n\n', '\n\n  file_permission = "0644"\n\n');
  const { pull, comment } = await plannedPull({ 'accept/main.tf': main, 'block/main.tf': main });
  expect(comment).toContain('Policy set `house-rules` passed.');

  const plain = await ask(pull, 'atlantis approve', 'bob');
  expect(plain).toMatch(/`accept`: approved\. .*\*\*Not accepted\./);
  expect(plain).not.toContain('Next');
  expect(await refusal(pull)).toEqual([starting('**Not accepted.**'), starting('**Blocked.**')]);

  const accepting = await ask(pull, 'atlantis approve --accept runs-code,data-loss', 'bob');
  expect(accepting).toContain('`accept`: approved, accepting `runs-code`. It has no `data-loss`');
  expect(accepting).toMatch(/`block`: approved\. .*\*\*Blocked\./);
  const given = await auditOf(server, pull, 'approval.give');
  expect(given.slice(2).map(({ details }) => details.accepts)).toEqual([['runs-code'], []]);

  await applied(pull, '-d accept');
  expect(await refusal(pull, '-d block')).toEqual([starting('**Blocked.**')]);
});

it('keeps the apply status from green while a plan without changes has a gated hazard', async () => {
  const unused = 'resource "terraform_data" "unused" {\n  count = 0\n}\n';
  const withCode = unused.replace(
    '}',
    '  provisioner "local-exec" {\n    command = "true"\n  }\n}',
  );
  const repo = await rig.createRepo({ 'accept/main.tf': unused, 'block/main.tf': unused });
  const blocked = await repo.openPull({ files: { 'block/main.tf': withCode } });
  const pull = await repo.openPull({ files: { 'accept/main.tf': withCode } });
  expect(await planned(pull)).toMatch(/No changes\..*Not accepted\./s);
  await statusBecomes(pull, 'atlantis/apply', 'pending', /has to be accepted/);
  await statusBecomes(blocked, 'atlantis/apply', 'failure', /is blocked/);

  expect(await ask(pull, 'atlantis approve --accept runs-code', 'alice')).toContain('not counted');
  expect(await ask(pull, 'atlantis approve', 'bob')).toContain('still held back');
  expect(await ask(pull, 'atlantis approve --accept runs-code', 'bob')).not.toMatch(/Next|held/);
  await statusBecomes(pull, 'atlantis/apply', 'success');

  await pull.requestChanges('bob');
  await statusBecomes(pull, 'atlantis/apply', 'pending', /has to be accepted/);
});
