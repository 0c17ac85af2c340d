import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  ask,
  botSays,
  planned,
  replanned,
  replyTo,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { APPLY_COMMENT, applied, auditOf, refusal, starting } from '../support/e2e/gate.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';

const REPOS = `
repos:
  - id: /.*/
    managed_state: true
    apply_requirements: []
    allow_custom_workflows: true
    allowed_overrides: [workflow, apply_requirements, plan_requirements, repo_locks]
`;

const declare = (keys: string, more = '') => ({
  'atlantis.yaml': `version: 3\nprojects:\n  - { dir: app, ${keys} }\n${more}`,
});
const app = (value: string, more = '') => ({ 'app/main.tf': valueProject(value, more) });

let rig;
let server;

beforeAll(async () => {
  rig = await startGithubRig();
  server = new PlanlockProcess(rig, { repos: REPOS, flags: { 'restrict-file-list': 'true' } });
  await server.start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

describe("a repository's file", () => {
  it('brings its workflow, but keeps the requirements of the base', async () => {
    const saying = (word) =>
      declare(
        'workflow: own, apply_requirements: []',
        `workflows: { own: { apply: { steps: [{ run: echo ${word} }, apply] } } }`,
      );
    const repo = await rig.createRepo({
      ...declare('apply_requirements: [approved]'),
      'other/main.tf': '',
    });
    const pull = await repo.openPull({ files: { ...app('one'), ...saying('First') } });
    await planned(pull);
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);
    expect(await ask(pull, 'atlantis plan -d other')).toContain('--restrict-file-list');
    await pull.approve();

    await replanned(pull, () => pull.push(saying('Second')));
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);
    await pull.approve();
    expect(await applied(pull)).toContain('Second');
  });

  it('outdates a plan when the base asks for more, and its approval with the workflow', async () => {
    const repo = await rig.createRepo(declare(''));
    const pull = await repo.openPull({ files: app('one') });
    await planned(pull);
    await replanned(pull, () => repo.push('main', declare('apply_requirements: [approved]')));
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);

    await pull.approve();
    const another = declare(
      'apply_requirements: [approved], workflow: own',
      'workflows: { own: { apply: { steps: [{ run: echo Another }, apply] } } }',
    );
    await replanned(pull, () => repo.push('main', another));
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);
  });

  it('has plans take turns with `parallel_plan: false`', async () => {
    const latch = await Latch.start();
    const repo = await rig.createRepo({ 'atlantis.yaml': 'version: 3\nparallel_plan: false\n' });
    const files = { ...app('one', latch.inPlan()), 'b/main.tf': valueProject('b') };
    const pull = await repo.openPull({ files });
    await latch.reached();
    // A pull that comes later is planned meanwhile, so a worker was free.
    await planned(await repo.openPull({ files: { 'c/main.tf': valueProject('c') } }));
    expect(await auditOf(server, pull, 'plan.finish')).toEqual([]);

    latch.release();
    await statusBecomes(pull, 'atlantis/plan', 'success', /^2\/2/);
  });

  it('fails the pull for a forbidden override or a mistyped directory', async () => {
    const repo = await rig.createRepo({ ...declare(''), ...app('one') });
    const pull = await repo.openPull({ files: declare('', '  - { dir: b, repo_locking: no }') });
    expect(await botSays(pull, /./)).toContain(
      'atlantis.yaml:4: `projects[1].repo_locking` may not be set',
    );
    await statusBecomes(pull, 'atlantis/plan', 'failure');

    expect(await replyTo(pull, () => pull.push(declare('', '  - dir: apq')))).toContain(
      'Did you mean `app`?',
    );
    await statusBecomes(pull, 'atlantis/plan', 'failure');
  });

  it('runs nothing until its plan requirements are met', async () => {
    const latch = await Latch.counter();
    const repo = await rig.createRepo({
      ...declare('plan_requirements: [approved, mergeable, undiverged]'),
      ...app('zero'),
    });
    await repo.protect('main', { contexts: ['ci'] });
    const start = await repo.head();
    await repo.push('main', { 'app/extra.tf': '# From the base\n' });
    await repo.forcePush('old', start);
    const pull = await repo.openPull({ branch: 'old', files: app('one', latch.inPlan()) });

    const first = await planned(pull);
    expect(first).toContain('approved: someone who may approve');
    expect(first).toContain('mergeable: the required check `ci` has not passed');
    expect(first).toContain('undiverged: on the base branch, `app/extra.tf` changed');
    await pull.approve();
    const second = await replanned(pull, () => pull.mergeBase());
    expect(second).toContain('approved: someone who may approve');
    expect(second).not.toContain('undiverged:');
    expect(latch.arrivals).toBe(0);

    await pull.approve();
    await pull.setStatus('ci', 'success');
    expect(await replanned(pull, () => pull.comment('atlantis plan'))).toContain('Plan: 1 to add');
  });
});

describe('locks', () => {
  async function twoPulls(mode: string, more = '') {
    const repo = await rig.createRepo({
      ...declare(`repo_locks: { mode: ${mode} }`),
      ...app('zero'),
    });
    const first = await repo.openPull({ files: app('one', more) });
    const second = await repo.openPull({ files: app('two') });
    for (const pull of [first, second]) expect(await planned(pull)).toMatch(/^## Plan for/);
    return [first, second];
  }

  it('are taken by the apply under `on_apply`, and kept', async () => {
    const [first, second] = await twoPulls('on_apply');
    await replanned(second, () => applied(first));
    expect(await refusal(second)).toEqual([
      starting(`**Not ready.** #${first.number} holds the project's lock.`),
    ]);

    await replyTo(first, () => first.close());
    await applied(second);
  });

  it('leave one apply at a time, of a fresh plan, when `disabled`', async () => {
    const latch = await Latch.start();
    const [first, second] = await twoPulls('disabled', latch.inApply());
    await first.comment('atlantis apply');
    await latch.reached();
    await replanned(second, () => second.comment('atlantis plan'));
    expect(await refusal(second)).toEqual([
      starting(`**Not ready.** #${first.number} is applying this project.`),
    ]);

    expect(await replanned(second, async () => latch.release())).toContain('1 to destroy');
    expect(await botSays(first, APPLY_COMMENT)).toMatch(/^## Applied 1 of 1/);
    await applied(second);
  });
});

it('plans what a hook adds, with --include-git-untracked-files', async () => {
  const hook = JSON.stringify([{ run: 'mkdir made && cp stack.txt made/main.tf' }]);
  await server.restart({
    repos: `${REPOS}    pre_workflow_hooks: ${hook}\n`,
    flags: { 'include-git-untracked-files': 'true' },
  });
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'stack.txt': valueProject('one') } });
  expect(await planned(pull)).toMatch(/`made`.*Plan: 1 to add/s);
});
