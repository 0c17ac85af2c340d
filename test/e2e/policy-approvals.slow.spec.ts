import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import {
  ask,
  botSays,
  planned,
  replanned,
  replyTo,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { applied, auditOf, refusal, starting } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';
import { program, tools } from '../support/tools.js';

const POLICY = `package main
deny contains sprintf("%s is bad", [change.address]) if {
  some change in input.resource_changes
  startswith(change.change.after.input, "bad")
}
`;
const FAILED = [starting('**Policy failed.**')];
const project = (value, more = '') => ({ 'app/main.tf': valueProject(value, more) });

let rig;

beforeAll(async () => {
  rig = await startGithubRig();
});

afterAll(() => rig?.stop());

async function start(set = {}, flags = {}) {
  const path = join(scratchDir(), 'a.rego');
  writeFileSync(path, POLICY);
  const reposWith = (keys) =>
    JSON.stringify({
      repos: [{ id: '/.*/', managed_state: true, apply_requirements: [] }],
      policies: {
        policy_sets: [{ name: 'cost', path, owners: { users: ['BOB', 'carol'] }, ...keys }],
      },
    });
  const server = new PlanlockProcess(rig, {
    repos: reposWith(set),
    flags: { 'enable-policy-checks': 'true', ...flags },
    env: { PATH: `${tools.path}:${dirname(await program('conftest'))}` },
  });
  onTestFinished(() => server.destroy());
  await server.start();
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: project('bad') });
  await planned(pull);
  const approve = (user, more = '') => ask(pull, `atlantis approve_policies ${more}`, user);
  return { server, repo, pull, path, reposWith, approve };
}

it('needs as many owners as it asks for, lets one clear them, and keeps them only for the same plan', async () => {
  const { server, pull, approve } = await start({ approve_count: 2 });

  expect(await approve('bob', '--policy-set cots')).toContain('Did you mean `cost`?');
  expect(await approve('bob')).toContain('It needs 1 more owner.');
  expect(await approve('bob')).toContain('It needs 1 more owner.');
  await approve('carol');
  await statusBecomes(pull, 'atlantis/policy_check', 'success');

  expect(await approve('alice', '--clear-policy-approval')).toContain('not one of its owners');
  expect(await approve('bob', '--clear-policy-approval')).toContain('cleared every approval');
  await statusBecomes(pull, 'atlantis/policy_check', 'failure');
  expect(await refusal(pull)).toEqual([expect.stringContaining('has 0 of 2 approvals')]);
  const [cleared] = await auditOf(server, pull, 'policy.clear');
  expect(cleared.details).toEqual({ set: 'cost', approvers: ['bob', 'carol'] });

  await approve('bob');
  await approve('carol');
  const again = await replanned(pull, () => pull.comment('atlantis plan'));
  expect(again).toContain('`bob`, `carol` approved that on an earlier plan');
  await replanned(pull, () => pull.push(project('bad too')));
  expect(await refusal(pull)).toEqual(FAILED);
});

it('keeps a sticky approval until a new failure, a close, a retarget or an apply', async () => {
  const { repo, pull, approve } = await start({ sticky_policy_approvals: true });
  await approve('bob');
  expect(await replanned(pull, () => pull.push(project('bad too')))).toContain('`bob` approved');

  await replanned(pull, () =>
    pull.push(project('bad', 'resource "terraform_data" "b" { input = "bad" }')),
  );
  expect(await refusal(pull)).toEqual(FAILED);

  await approve('bob');
  await replyTo(pull, () => pull.close());
  await replanned(pull, () => pull.reopen());
  expect(await refusal(pull)).toEqual(FAILED);

  await approve('bob');
  await repo.push('release', { 'README.md': 'release\n' });
  await replanned(pull, () => pull.retarget('release'));
  await replanned(pull, () => pull.retarget('main'));
  expect(await refusal(pull)).toEqual(FAILED);

  await approve('bob');
  await applied(pull);
  await replanned(pull, () =>
    pull.push(project('bad again', 'resource "terraform_data" "b" { input = "bad" }')),
  );
  expect(await refusal(pull)).toEqual(FAILED);
});

it('asks afresh at the gate whether an approver still may approve', async () => {
  const { server, repo, pull, reposWith, approve } = await start();
  await approve('bob');
  await repo.setAccess('bob', 'read');
  expect(await refusal(pull)).toEqual(FAILED);

  await approve('carol');
  await server.restart({ repos: reposWith({ owners: { users: ['bob'] } }) });
  expect(await refusal(pull)).toEqual(FAILED);
});

it('lets no approval reach a plan that was published after it', async () => {
  const { pull } = await start();
  const since = (await pull.botComments()).length;
  const posting = rig.api.stall({ method: 'POST', path: /\/comments$/ });
  await pull.push(project('bad too'));
  await posting.reached;
  await pull.comment('atlantis approve_policies', 'bob');
  posting.release();

  expect(await botSays(pull, /Policy approval/, since)).toContain('published after that comment');
  expect(await refusal(pull)).toEqual(FAILED);
});

it('does not apply a plan from before policies were turned on', async () => {
  const { server, pull } = await start({}, { 'enable-policy-checks': null });
  expect(Object.keys(await pull.statuses()).join()).not.toContain('policy');

  await server.restart({ flags: { 'enable-policy-checks': 'true' } });

  expect(await refusal(pull)).not.toEqual([]);
  await statusBecomes(pull, 'atlantis/policy_check', 'failure');
  expect(await refusal(pull)).toEqual(FAILED);
});

it('blocks on a policy that cannot run, and reads a mended one without a restart', async () => {
  const { pull, path, approve } = await start({}, { 'quiet-policy-checks': 'true' });
  await approve('bob');
  writeFileSync(path, 'package main\ndeny contains');

  expect(await replanned(pull, () => pull.comment('atlantis plan'))).toContain('rego_parse_error');
  expect(await approve('bob')).toContain('that set could not run');
  expect(await refusal(pull)).toEqual([starting('**Not checked.** The policy set `cost`')]);

  writeFileSync(path, POLICY.replace('"bad")', '"worse")'));
  expect(await replanned(pull, () => pull.comment('atlantis plan'))).not.toContain('Policy set');
  await applied(pull);
});
