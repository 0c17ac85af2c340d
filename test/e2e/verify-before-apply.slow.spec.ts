import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ApiClient } from '../support/console/api-client.js';
import { ask, botSays, planned } from '../support/e2e/conversation.js';
import {
  APPLY_COMMENT,
  applied,
  auditOf,
  backendRule,
  refusal,
  starting,
} from '../support/e2e/gate.js';
import { Latch } from '../support/e2e/latch.js';
import { API_SECRET, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';

let rig;
let server;
let backend;
let world;

beforeAll(async () => {
  [rig, backend] = await Promise.all([startGiteaRig(), StateBackend.start()]);
  world = await mkdtemp(join(tmpdir(), 'planlock-world-'));
  const rules = [backendRule(backend), { dir: 'app', verify_before_apply: true }];
  const who = { env: { name: 'TF_VAR_who', command: 'echo $USER_NAME' } };
  const repos = JSON.stringify({
    repos: [{ id: '/.*/', apply_requirements: [], rules }],
    workflows: { default: { plan: { steps: [who, 'init', 'plan'] } } },
  });
  // The files that stand for infrastructure have to outlive a run.
  server = await new PlanlockProcess(rig, { repos, flags: { sandbox: 'none' } }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close(), rm(world, { recursive: true })]);
});

const outcomes = async (pull, action) =>
  (await auditOf(server, pull, action)).map(({ outcome }) => outcome);

/** A pull that has applied a file, and now has a plan that only changes something else. */
async function pullWithFile(name, { dir = 'app', engine = 'opentofu' } = {}) {
  const file = join(world, name);
  const resource = `resource "local_file" "rules" {\n  filename = "${file}"\n  content = "closed"\n}\n`;
  const code = (value) => ({
    [`${dir}/main.tf`]: valueProject(value, resource + backend.block(name)),
  });
  const config = { version: 3, projects: [{ dir, terraform_distribution: engine }] };
  const repo = await rig.createRepo({ 'atlantis.yaml': JSON.stringify(config) });
  const pull = await repo.openPull({ files: code('one') });
  await planned(pull);
  await applied(pull);
  const since = (await pull.botComments()).length;
  await pull.push(code('two'));
  expect(await botSays(pull, /^## Plan/, since)).toContain('0 to add, 1 to change');
  return { pull, file };
}

it.each(['opentofu', 'terraform'])(
  'stops an apply by %s after an object was changed by hand, until it is planned again',
  async (engine) => {
    const { pull, file } = await pullWithFile(engine, { engine });
    const before = backend.states.get(engine);

    await writeFile(file, 'open');

    expect(await refusal(pull)).toEqual([
      starting('**Stale.** A fresh plan differs from this one at `local_file.rules`'),
    ]);
    expect(backend.states.get(engine)).toBe(before);
    expect(await ask(pull, 'atlantis plan')).toContain('1 to add, 1 to change');
    await applied(pull);
    expect(await readFile(file, 'utf8')).toBe('closed');
    expect(await outcomes(pull, 'apply.verify')).toEqual(['same', 'stale-world', 'same']);
  },
);

it('looks even where the plan did not, and applies the original plan once the change is undone', async () => {
  const { pull, file } = await pullWithFile('blind');
  await ask(pull, 'atlantis plan -- -refresh=false');
  const { subject } = (await auditOf(server, pull, 'plan.finish')).at(-1)!;

  await writeFile(file, 'open');
  expect(await refusal(pull)).toEqual([starting('**Stale.** A fresh plan differs')]);
  const api = new ApiClient(server.url, { 'x-atlantis-token': API_SECRET });
  expect((await api.get(`plans/${subject.plan}`)).body.warnings[0]).toMatch(
    /last apply was refused.*local_file.rules/,
  );
  await writeFile(file, 'closed');
  await applied(pull);

  expect((await auditOf(server, pull, 'apply.finish')).at(-1)).toMatchObject({
    outcome: 'applied',
    subject: { plan: subject.plan },
  });
});

it("lets someone else apply a plan that has its maker's name in a variable", async () => {
  const code = valueProject('one', `variable "who" {}\n${backend.block('named')}`);
  const pull = await (await rig.createRepo()).openPull({ files: { 'app/main.tf': code } });
  await planned(pull);

  expect(await ask(pull, 'atlantis apply', 'bob')).toMatch(/^## Applied/);
  expect(await outcomes(pull, 'apply.verify')).toEqual(['same']);
});

it('misses the same change in a project without the rule', async () => {
  const { pull, file } = await pullWithFile('unchecked', { dir: 'other' });

  await writeFile(file, 'open');
  await applied(pull);

  expect(await readFile(file, 'utf8')).toBe('open');
  expect(await outcomes(pull, 'apply.verify')).toEqual([]);
});

it('refuses when the fresh plan fails, is cancelled with its apply, or is overtaken by a push', async () => {
  const latch = await Latch.counter();
  const input = join(world, 'input');
  await writeFile(input, '');
  const source = `data "local_file" "input" {\n  filename = "${input}"\n}\n`;
  const code = (value) => ({
    'app/main.tf': valueProject(value, latch.inPlan() + source + backend.block('held')),
  });
  const pull = await (await rig.createRepo()).openPull({ files: code('one') });
  await planned(pull);
  const holdCheck = async () => {
    const arrivals = latch.arrivals;
    latch.hold();
    await pull.comment('atlantis apply');
    await latch.reached(arrivals + 1);
  };

  await rm(input);
  expect(await refusal(pull)).toEqual([
    expect.stringMatching(/^\*\*Not checked\.\*\* The fresh plan .*no such file/),
  ]);
  await writeFile(input, '');

  await holdCheck();
  await pull.comment('atlantis cancel');
  await botSays(pull, /Cancelled/);
  latch.release();

  await holdCheck();
  const since = (await pull.botComments()).length;
  await pull.push(code('two'));
  latch.release();
  expect(await botSays(pull, APPLY_COMMENT, since)).toMatch(/^## Apply refused/);

  expect(await outcomes(pull, 'apply.start')).toEqual(['refused', 'refused']);
  expect(backend.state('held')).toBeNull();
});
