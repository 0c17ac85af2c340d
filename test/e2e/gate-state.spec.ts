import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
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
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig, startGithubRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';

const PLANNED_AGAIN = /^## Plan for.*\n\nPlanned again/;

let rig;
let server;
let backend;

beforeAll(async () => {
  // Nothing here turns on the forge, so only the slow suite pays for the real one.
  const startRig = inject('scaled') ? startGiteaRig : startGithubRig;
  [rig, backend] = await Promise.all([startRig(), StateBackend.start()]);
  const rules = [backendRule(backend), { dir: 'reviewed', approvals: { count: 1 } }];
  const repos = [{ id: '/.*/', apply_requirements: [], rules }];
  server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close()]);
});

const project = (state, value = 'one') => valueProject(value, backend.block(state));
const valueIn = (state) => backend.state(state)?.resources[0].instances[0].attributes.input.value;

async function plannedPull(files, base?) {
  const pull = await (await rig.createRepo(base)).openPull({ files });
  await planned(pull);
  return pull;
}

describe('state that an apply could not save', () => {
  it('blocks the project through unlock and close, until it is put back and resolved', async () => {
    const pull = await plannedPull({ 'app/main.tf': project('rescued') });
    backend.failWrites = true;
    const report = await apply(pull).finally(() => (backend.failWrites = false));
    expect(report).toContain('**The engine could not save its state**');
    const unresolved = `**Unresolved.** An apply from #${pull.number} could not save its state.`;

    expect(await ask(pull, 'atlantis unlock')).toContain('Applied but not merged');
    await replyTo(pull, () => pull.close());
    const next = await pull.repo.openPull({ files: { 'app/main.tf': project('rescued', 'two') } });
    expect(await planned(next)).toContain(unresolved);
    expect(await refusal(next)).toEqual([starting(unresolved)]);

    const runId = /kept it with run `([^`]+)`/.exec(report)![1];
    backend.states.set('rescued', (await server.cli('runs', 'rescued-state', runId)).stdout);
    expect(valueIn('rescued')).toBe('one');
    expect(await ask(next, 'atlantis resolve', 'reader')).toContain('**Not allowed.**');
    expect(await ask(next, 'atlantis resolve -d app', 'bob')).toContain(
      '**Resolved.** `bob` vouches',
    );

    expect(await botSays(next, PLANNED_AGAIN)).toContain('Plan: 0 to add, 1 to change');
    await applied(next);
    expect(valueIn('rescued')).toBe('two');
    expect(await auditOf(server, next, 'project.resolve')).toMatchObject([
      { actor: 'bob', subject: { run: runId }, details: { was: 'state-rescued' } },
    ]);
  });
});

describe.concurrent('the state', SIDE_BY_SIDE, () => {
  it.each(['opentofu', 'terraform'])(
    'is not overwritten by %s once someone else has written it',
    async (engine) => {
      const config = { version: 3, projects: [{ dir: 'app', terraform_distribution: engine }] };
      backend.states.set(
        engine,
        JSON.stringify({ version: 4, serial: 1, lineage: engine, resources: [] }),
      );
      const pull = await plannedPull(
        { 'app/main.tf': project(engine) },
        { 'atlantis.yaml': JSON.stringify(config) },
      );

      backend.bumpSerial(engine);
      expect(await apply(pull)).toContain(
        '**Apply refused** by the engine: the state was written after this plan. Nothing was changed.',
      );
      expect(backend.state(engine)).toMatchObject({ serial: 2, resources: [] });

      expect(await botSays(pull, PLANNED_AGAIN)).toContain('because the state was written.');
      await applied(pull);
      expect(valueIn(engine)).toBe('one');
    },
  );

  it('may not live in the checkout, whoever accepts that', async () => {
    const pull = await plannedPull({ 'app/main.tf': valueProject('one') });
    const lost = '**State would be lost.** The project keeps its state in the checkout';

    expect(await planned(pull)).toContain(lost);
    await ask(pull, 'atlantis approve --accept state-moved', 'bob');
    expect(await refusal(pull)).toEqual([starting(lost)]);

    await replanned(pull, () => pull.push({ 'app/main.tf': project('kept') }));
    await applied(pull);
    expect(valueIn('kept')).toBe('one');
  });

  it('moves to another backend key only when an approver accepts that', async () => {
    const pull = await plannedPull({ 'reviewed/main.tf': project('old-key') });
    await pull.approve();
    await applied(pull);
    const moved = '**State would be lost.** This plan uses another backend';

    const plan = await replanned(pull, () => pull.push({ 'reviewed/main.tf': project('new-key') }));
    expect(plan).toContain(moved);
    await pull.approve();
    expect(await ask(pull, 'atlantis approve --accept state-moved')).toContain('**not counted**');
    expect(await refusal(pull)).toEqual([starting(moved)]);
    expect(backend.state('new-key')).toBeNull();

    expect(await ask(pull, 'atlantis approve -d reviewed --accept state-moved', 'carol')).toContain(
      'approved, accepting `state-moved`.',
    );
    await applied(pull);
    expect(valueIn('new-key')).toBe('one');
    expect((await auditOf(server, pull, 'apply.start')).at(-1).details.accepted).toEqual([
      'state-moved',
    ]);
  });

  it("is missed when it has vanished, and not taken for another project's", async () => {
    const pull = await plannedPull({ 'app/main.tf': project('shared') });
    await applied(pull);

    backend.states.delete('shared');
    await replanned(pull, () => pull.comment('atlantis plan'));
    expect(await refusal(pull)).toEqual([
      expect.stringContaining('it is empty or has another lineage'),
    ]);
    await ask(pull, 'atlantis approve --accept state-moved');
    await applied(pull);

    const copy = await pull.repo.openPull({ files: { 'copy/main.tf': project('shared', 'copy') } });
    await planned(copy);
    expect(await refusal(copy)).toEqual([
      starting('**State would be lost.** Another project was last applied to this state'),
    ]);
    expect(valueIn('shared')).toBe('one');
    await ask(copy, 'atlantis approve --accept state-moved');
    await applied(copy);
    expect(valueIn('shared')).toBe('copy');
  });

  it('is not shared by two new projects that are applied together', async () => {
    const pull = await plannedPull({
      'a/main.tf': project('twice', 'a'),
      'b/main.tf': project('twice', 'b'),
    });

    const report = await apply(pull);
    expect(report).toMatch(/^## Applied 1 of 2 projects/);
    expect(report).toContain('Another project was last applied to this state');
    expect(valueIn('twice')).toBe('a');
  });
});
