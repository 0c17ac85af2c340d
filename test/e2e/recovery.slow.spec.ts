import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ask, botSays, planned, replanned, replyTo } from '../support/e2e/conversation.js';
import {
  applied,
  apply,
  auditOf,
  backendRule,
  refusal,
  SIDE_BY_SIDE,
  starting,
} from '../support/e2e/gate.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';

const PREVIEW = /^## (State push|Lock release|Lock check|Import) for/;
const PLANNED_AGAIN = /^## Plan for.*\n\nPlanned again/;

let rig;
let server;
let backend;

beforeAll(async () => {
  [rig, backend] = await Promise.all([startGiteaRig(), StateBackend.start()]);
  const rules = [
    { ...backendRule(backend), dir: 'app' },
    { dir: 'managed', approvals: { count: 1 } },
  ];
  const repos = [{ id: '/.*/', apply_requirements: [], managed_state: true, rules }];
  server = await new PlanlockProcess(rig, {
    repos: JSON.stringify({ repos }),
    flags: { 'allow-commands': 'plan,apply,cancel,import' },
  }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close()]);
});

async function plannedPull(files, engine = 'opentofu') {
  const projects = Object.keys(files).map((path) => ({
    dir: path.split('/')[0],
    terraform_distribution: engine,
  }));
  const repo = await rig.createRepo({ 'atlantis.yaml': JSON.stringify({ version: 3, projects }) });
  const pull = await repo.openPull({ files });
  await planned(pull);
  return pull;
}

const preview = (pull, command) =>
  replyTo(pull, () => pull.comment(`atlantis ${command}`), PREVIEW);

/** Applies an operation, and returns its report and the plan that follows. */
async function carryOut(pull) {
  const since = (await pull.botComments()).length;
  const report = await applied(pull);
  return { report, plan: await botSays(pull, PLANNED_AGAIN, since) };
}

const lockIdOf = (name) => JSON.parse(backend.locks.get(name)).ID;
const planOf = (pull) => replanned(pull, () => pull.comment('atlantis plan'));
const provisioned = (name, command, after) =>
  `resource "terraform_data" "${name}" {\n  depends_on = [terraform_data.${after}]\n  provisioner "local-exec" {\n    command = "${command}"\n  }\n}\n`;

describe('an apply that is killed with its server', () => {
  let remote, managed, latch;

  beforeAll(async () => {
    latch = await Latch.start();
    [remote, managed] = await Promise.all([
      plannedPull({ 'app/main.tf': backend.block('killed') + latch.inApply() }),
      plannedPull({ 'managed/main.tf': latch.inApply() }),
    ]);
    await managed.approve();
    await Promise.all([remote, managed].map((pull) => pull.comment('atlantis apply')));
    await latch.reached(2);
  }, SIDE_BY_SIDE.timeout);

  it('keeps its lock for as long as it lives', async () => {
    const id = lockIdOf('killed');
    const other = await remote.repo.openPull({ files: { 'app/main.tf': valueProject('') } });
    await planned(other);
    const reply = await replyTo(
      other,
      () => other.comment(`atlantis recover unlock ${id} -d app`),
      /Not run|Lock release/,
    );
    expect(reply).toContain('is applying this project, so its state and its lock are in use');

    // Another repository's project, which has the same state.
    const sharer = await plannedPull({ 'app/main.tf': backend.block('killed') + valueProject('') });
    await preview(sharer, `recover unlock ${id}`);
    expect(await refusal(sharer)).toEqual([starting('**State in use.**')]);
    expect(lockIdOf('killed')).toBe(id);

    await server.stop('SIGKILL');
    await latch.abandoned();
    latch.release();
    await server.start();
  });

  it('is recovered to "No changes" with its own backend', SIDE_BY_SIDE, async () => {
    const id = lockIdOf('killed');
    const lost = await botSays(remote, /Outcome unknown/);
    expect(lost).toContain('`atlantis recover -d app show-lock`');
    expect(lost).toContain('**May or may not be done:** `terraform_data.latch` (create)');
    const [{ subject }] = await auditOf(server, remote, 'run.lose');

    expect(await preview(remote, 'recover -d app show-lock')).not.toContain('**Unresolved.**');
    const { report, plan } = await carryOut(remote);
    expect(report).toMatch(new RegExp(`ID \`${id}\`, held by .* for \`OperationTypeApply\` since`));
    expect(report).toContain(`most likely left by Planlock's run \`${subject.run}\``);
    expect(plan).toContain('**Unresolved.**');

    await preview(remote, 'recover unlock not-its-id');
    expect(await apply(remote)).toContain(`The lock's ID is not not-its-id, but ${id}.`);
    expect(lockIdOf('killed')).toBe(id);

    expect(await preview(remote, `recover unlock ${id}`)).toContain(subject.run);
    expect((await carryOut(remote)).report).toContain('The state is not locked now.');
    expect(backend.locks.has('killed')).toBe(false);
    expect(await refusal(remote)).toEqual([starting('**Unresolved.**')]);

    await replanned(remote, () => remote.comment('atlantis resolve'));
    await applied(remote);
    expect(await planOf(remote)).toContain('No changes');
    expect(await auditOf(server, remote, 'project.resolve')).toMatchObject([
      { subject: { run: subject.run } },
    ]);
  });

  it('has its lock on managed state shown at once, and released once approved', async () => {
    const lost = await botSays(managed, /Outcome unknown/);
    expect(lost).toContain("It was left by Planlock's run");
    const [, command] = /`atlantis (recover -d managed unlock [^`]+)`/.exec(lost)!;

    expect(await preview(managed, 'recover unlock wrong')).toContain("The lock's ID is not wrong");
    await preview(managed, command);
    expect(await refusal(managed)).toEqual([starting('**Not approved.**')]);
    await managed.approve();
    expect((await carryOut(managed)).report).toContain('The state is not locked now.');
    expect(await preview(managed, command)).toContain('The state is not locked');
  });
});

describe('state that an apply could not save', SIDE_BY_SIDE, () => {
  async function rescue(pull) {
    backend.failWrites = true;
    const report = await apply(pull).finally(() => (backend.failWrites = false));
    expect(report).toContain('`atlantis recover -d app push`');
  }

  it('is pushed from another pull, but not over a later or an unrelated state', async () => {
    const project = (value) => ({ 'app/main.tf': valueProject(value, backend.block('kept')) });
    const first = await plannedPull(project('one'));
    await applied(first);
    expect(await ask(first, 'atlantis recover push')).toContain('No state of this project waits');
    await replanned(first, () => first.push(project('two')));
    await rescue(first);
    await replyTo(first, () => first.close());
    const pull = await first.repo.openPull({ files: project('two') });
    await planned(pull);

    const before = backend.state('kept');
    const putInBackend = (state) => backend.states.set('kept', JSON.stringify(state));
    putInBackend({ ...before, serial: before.serial + 1 });
    expect(await preview(pull, 'recover push')).toContain('The backend was written since');
    putInBackend({ ...before, lineage: 'another' });
    expect(await preview(pull, 'recover push')).toContain('so they are unrelated');
    putInBackend(before);

    const shown = await preview(pull, 'recover push');
    expect(shown).toContain(`In the backend: serial ${before.serial}, lineage ${before.lineage}`);
    expect(shown).toMatch(/terraform_data\.value: input, output/);
    expect((await carryOut(pull)).plan).toContain('No changes');
    expect(backend.state('kept').lineage).toBe(before.lineage);
    expect(await auditOf(server, pull, 'project.resolve')).toMatchObject([
      { details: { was: 'state-rescued' } },
    ]);
  });

  it("is pushed into an empty backend after a project's first apply", async () => {
    const files = { 'app/main.tf': valueProject('one', backend.block('first')) };
    const pull = await plannedPull(files, 'terraform');
    await rescue(pull);

    const shown = await preview(pull, 'recover push');
    expect(shown).toContain('In the backend: no state');
    const { plan } = await carryOut(pull);
    expect(shown).toContain(`lineage ${backend.state('first').lineage}`);
    expect(plan).toContain('No changes');
    expect(plan).not.toMatch(/Unresolved|State would be lost/);
  });
});

describe.concurrent('an apply that stops halfway', SIDE_BY_SIDE, () => {
  it('tells what was done, what is tainted and what remains', async () => {
    const more = provisioned('broken', 'exit 1', 'value') + provisioned('last', 'true', 'broken');
    const pull = await plannedPull({
      'app/main.tf': valueProject('', backend.block('half') + more),
    });

    const report = await apply(pull);

    expect(report).toContain('It created `terraform_data.value`.');
    expect(report).toContain('**Tainted:** `terraform_data.broken`.');
    expect(report).toContain(
      '**Not done:** `terraform_data.broken` (create), `terraform_data.last` (create).',
    );
  });

  it('names the lock and the object that a killed Terraform left, which is then imported', async () => {
    const intact = valueProject('one', backend.block('engine'));
    const files = { 'app/main.tf': intact + provisioned('fatal', 'kill -9 $PPID', 'value') };
    const pull = await plannedPull(files, 'terraform');

    const report = await apply(pull);
    const id = lockIdOf('engine');
    expect(report).toContain(`ID \`${id}\`. It was most likely left by Planlock's run`);
    expect(report).toContain('**Created, but not in the state:** `terraform_data.value`.');

    await replanned(pull, () => pull.push({ 'app/main.tf': intact }));
    await preview(pull, `recover unlock ${id}`);
    await carryOut(pull);
    await preview(pull, 'import terraform_data.value its-id');
    expect((await carryOut(pull)).plan).toContain('**Unresolved.**');
    await replanned(pull, () => pull.comment('atlantis resolve'));
    await applied(pull);
    expect(await planOf(pull)).toContain('No changes');
    expect(backend.state('engine').resources[0].instances[0].attributes.id).toBe('its-id');
  });

  it("names someone else's lock when it gives up waiting for it", async () => {
    const pull = await plannedPull({ 'app/main.tf': valueProject('', backend.block('foreign')) });
    const holder = { ID: 'abc-1', Who: 'ops@laptop', Operation: 'OperationTypePlan' };
    backend.locks.set('foreign', JSON.stringify({ ...holder, Created: '2020-01-02T03:04:05Z' }));
    const tries = () =>
      backend.requests.filter((one) => one.name === 'foreign' && one.status === 423);

    await pull.comment('atlantis apply');
    await eventually(
      () => tries().length > 0,
      () => 'The apply never tried to lock.',
    );
    const report = await replyTo(pull, () => pull.comment('atlantis cancel'), /^## Appl/);

    expect(report).toContain('**Apply refused**, as the state is locked. Nothing was changed.');
    expect(report).toContain(
      'ID `abc-1`, held by `ops@laptop` for `OperationTypePlan` since 2020-01-02 03:04:05 UTC. No run that Planlock has lost',
    );
  });
});
