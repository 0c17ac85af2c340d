import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ask, botSays, planned, replanned, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { applied } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig, startGitlabRig, type RigPull } from '../support/forge/index.js';

const FAILED = /merge queue's commit .* failed/;
const USES_MODULE = 'module "value" {\n  source = "../modules/value"\n}\n';
const moduleAt = (value) => ({ 'modules/value/main.tf': valueProject(value) });
const AUTOMERGED = { 'atlantis.yaml': 'version: 3\nautomerge: true\n' };

let rig, server;

function useForge(startRig, hookedRepo = 'none') {
  beforeAll(async () => {
    rig = await startRig();
    const hook = 'test ! -d app || echo "# generated" | tee app/generated.tf > app/notes.txt';
    const repos = [
      {
        id: '/.*/',
        managed_state: true,
        apply_requirements: ['approved', 'mergeable'],
        delete_source_branch_on_merge: true,
        rules: [{ dir: 'later', apply_when: 'after_merge' }],
      },
      { id: `/${hookedRepo}$/`, pre_workflow_hooks: [{ run: hook, commands: 'plan' }] },
    ];
    server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
  });
  afterAll(async () => {
    await server?.destroy();
    await rig?.stop();
  });
}

async function queuedRepo(files: object = moduleAt('one'), options = {}) {
  const repo = await rig.createRepo(files);
  await repo.protect('main', { contexts: ['atlantis/plan', 'atlantis/apply'] });
  return { repo, queue: rig.driver.requireQueue(repo.name, 'main', options) };
}

async function approvedAndApplied(pull: RigPull) {
  expect(await ask(pull, 'atlantis approve', 'bob')).toMatch(/approved/i);
  await applied(pull);
}

/** A pull whose statuses are green: applied, or without a project. */
async function greenPull(repo, files): Promise<RigPull> {
  const pull = await repo.openPull({ files });
  if (Object.keys(files).some((path) => path.endsWith('app/main.tf'))) {
    await planned(pull);
    await approvedAndApplied(pull);
  }
  await statusBecomes(pull, 'atlantis/apply', 'success');
  await statusBecomes(pull, 'atlantis/plan', 'success');
  return pull;
}

/** Waits for the apply status on a queue's commit, and returns its description. */
async function commitBecomes(repo, sha: string, state: string, description = /./) {
  const status: any = await eventually(
    async () => {
      const { 'atlantis/apply': apply, 'atlantis/plan': plan } = await repo.statuses(sha);
      const isWhole = state === 'pending' || plan?.state === state;
      return isWhole && apply?.state === state && description.test(apply.description) && apply;
    },
    async () => `Not ${state}: ${JSON.stringify(await repo.statuses(sha))}\n${server.log}`,
  );
  return status.description;
}

const checksOf = async (repo) =>
  (await server.auditEvents(repo.id)).filter(({ action }) => action === 'queue.check');

function itGuardsTheQueue() {
  it('fails an applied pull behind a change to its module, and passes it once applied with that', async () => {
    const { repo, queue } = await queuedRepo();
    const app = await greenPull(repo, { 'app/main.tf': USES_MODULE });
    const module = await greenPull(repo, moduleAt('two'));

    const [first, second] = [await queue.add(module.number), await queue.add(app.number)];

    expect(await commitBecomes(repo, first, 'success')).toBe('This commit changes no project.');
    expect(await commitBecomes(repo, second, 'failure')).toContain('Other inputs');
    expect(await botSays(app, FAILED)).toMatch(/`app` has other inputs[^]*Let the pulls ahead/);
    expect((await app.statuses())['atlantis/apply'].state).toBe('success');

    // The same failure on another commit is audited, and not said again.
    await queue.remove(app.number);
    const third = await queue.add(app.number);
    await commitBecomes(repo, third, 'failure');
    await queue.remove(app.number);
    await replanned(app, () => queue.mergeFirst());
    await approvedAndApplied(app);
    await statusBecomes(app, 'atlantis/apply', 'success');
    const last = await queue.add(app.number);
    expect(await commitBecomes(repo, last, 'success')).toContain('1 project');

    // This commit is first seen when the pull ahead is merged, on a train as another commit.
    const docs = await greenPull(repo, { 'README.md': 'More\n' });
    rig.webhooks.hold();
    const behind = await queue.add(docs.number);
    await queue.mergeFirst();
    await rig.webhooks.release();
    await commitBecomes(repo, behind, 'success', /no project/);

    await botSays(app, /Locks were released/);
    expect((await app.botComments()).filter((body) => FAILED.test(body))).toHaveLength(1);
    expect((await checksOf(repo)).map(({ subject, outcome }) => [subject.commit, outcome])).toEqual(
      [
        [first, 'ok'],
        [second, 'refused'],
        [third, 'refused'],
        [last, 'ok'],
        [behind, 'ok'],
      ],
    );
  });

  it('joins the queue on automerge, and deletes the branch only after the merge', async () => {
    const { repo, queue } = await queuedRepo(AUTOMERGED, { method: 'squash' });
    const docs = await greenPull(repo, { 'README.md': 'More\n' });
    await commitBecomes(repo, await queue.add(docs.number), 'success');
    const app = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
    await planned(app);

    await approvedAndApplied(app);

    const { sha } = await eventually<any>(
      async () => queue.entryOf(app.number)?.commit,
      () => `It was not queued.\n${server.log}`,
    );
    await commitBecomes(repo, sha, 'success');
    await queue.mergeFirst();
    expect(await repo.head(app.branch)).toBe(await app.head());
    await queue.mergeFirst();
    await eventually(
      async () => !rig.driver.repo(repo.name).refs.has(`refs/heads/${app.branch}`),
      () => `The branch was not deleted.\n${server.log}`,
    );
    expect((await app.read()).state).toBe('merged');
    expect(
      (await server.auditEvents(repo.id)).filter(({ action }) => action === 'pull.automerge'),
    ).toMatchObject([{ outcome: 'ok', details: { queued: true } }]);
  });
}

describe("GitHub's merge queue", () => {
  useForge(startGithubRig, 'infra-1');

  it("compares with the hooks' files in place, and fails if they would hide a change", async () => {
    const { repo, queue } = await queuedRepo({ 'app/notes.txt': 'one\n' });
    const app = await greenPull(repo, { 'app/main.tf': valueProject('one') });
    await commitBecomes(repo, await queue.add(app.number), 'success', /1 project/);
    await queue.remove(app.number);

    rig.webhooks.drop();
    await repo.push('main', { 'app/notes.txt': 'two\n' });
    rig.webhooks.pass();

    expect(await commitBecomes(repo, await queue.add(app.number), 'failure')).toContain(
      'hooks of #1 write',
    );
  });

  itGuardsTheQueue();

  it('blames the pull that changes a module behind its new user, and holds those behind it', async () => {
    const { repo, queue } = await queuedRepo();
    const app = await greenPull(repo, { 'app/main.tf': USES_MODULE });
    const module = await greenPull(repo, moduleAt('two'));
    const docs = await greenPull(repo, { 'README.md': 'More\n' });
    const shas: string[] = [];
    for (const { number } of [app, module, docs]) shas.push(await queue.add(number));

    await commitBecomes(repo, shas[0], 'success');
    expect(await botSays(module, FAILED)).toContain(
      '`app` has other inputs there than in the plan of #1',
    );
    await commitBecomes(repo, shas[2], 'pending', /#2, which has failed/);
    await queue.remove(module.number);
    await commitBecomes(repo, shas[2], 'pending', /build this commit again/);
    await queue.rebuild();

    await commitBecomes(repo, queue.entryOf(docs.number).commit.sha, 'success');
    expect(await docs.botComments()).toEqual([]);
    expect((await app.botComments()).join()).not.toMatch(FAILED);
  });

  it('judges every pull of a group that shares one commit', async () => {
    const { repo, queue } = await queuedRepo();
    const app = await greenPull(repo, { 'app/main.tf': USES_MODULE });
    const module = await greenPull(repo, moduleAt('two'));
    rig.webhooks.hold();
    await queue.add(app.number);
    const sha = await queue.add(module.number);
    queue.entryOf(app.number).commit = queue.entryOf(module.number).commit;
    await rig.webhooks.release();

    await commitBecomes(repo, sha, 'failure', /Other inputs/);
    expect(await botSays(app, FAILED)).toContain('in the plan of this pull');
    expect(await botSays(module, FAILED)).toContain('in the plan of #1');
  });

  it('fails for a project, or a broken configuration, that only two pulls together make', async () => {
    const config =
      'version: 3\nprojects:\n  - dir: live\n    autoplan: { when_modified: [PATTERN] }\n';
    const { repo, queue } = await queuedRepo(
      { 'live/main.tf': valueProject('one'), 'atlantis.yaml': config.replace('PATTERN', '"*.tf"') },
      { strategy: 'HEADGREEN' },
    );
    const watch = await greenPull(repo, { 'atlantis.yaml': config.replace('PATTERN', '../data') });
    const data = await greenPull(repo, { data: '1\n' });
    const docs = await greenPull(repo, { 'README.md': 'More\n' });
    await queue.add(watch.number);

    await commitBecomes(repo, await queue.add(data.number), 'failure', /not planned: live/);
    await commitBecomes(repo, await queue.add(docs.number), 'failure', /holds #2/);

    for (const { number } of [docs, data, watch]) await queue.remove(number);
    rig.webhooks.drop();
    await repo.push('main', { 'atlantis.yaml': 'version: 3\nprojects: 7\n' });
    rig.webhooks.pass();
    await commitBecomes(repo, await queue.add(data.number), 'failure', /cannot be read/);
    expect(await botSays(data, /cannot be used/)).toMatch(FAILED);
  });

  it('passes a project that is applied after the merge only with the inputs that were approved', async () => {
    const { repo, queue } = await queuedRepo();
    const later = await repo.openPull({ files: { 'later/main.tf': USES_MODULE } });
    await planned(later);
    await later.approve('bob');
    await statusBecomes(later, 'atlantis/apply', 'success', /after the merge/);
    const module = await greenPull(repo, moduleAt('two'));

    await commitBecomes(repo, await queue.add(later.number), 'success', /1 project/);
    await queue.remove(later.number);
    await queue.add(module.number);
    expect(await commitBecomes(repo, await queue.add(later.number), 'failure')).toMatch(
      /Other inputs.*later/,
    );
  });

  it('passes deleted directories that were destroyed or never had a state', async () => {
    const { repo, queue } = await queuedRepo({ 'unused/main.tf': valueProject('one') });
    const app = await greenPull(repo, { 'app/main.tf': valueProject('one') });
    await commitBecomes(repo, await queue.add(app.number), 'success');
    await queue.mergeFirst();
    await botSays(app, /Locks were released/);

    const removal = await repo.openPull({ files: { app: null, unused: null } });
    await planned(removal);
    await replanned(removal, () => removal.comment('atlantis plan -d app -- -destroy'));
    await approvedAndApplied(removal);
    await statusBecomes(removal, 'atlantis/apply', 'success');

    expect(await commitBecomes(repo, await queue.add(removal.number), 'success')).toContain(
      '1 project',
    );
  });

  it('reads a pull that it never saw, and is not green for a status that someone else set', async () => {
    const { repo, queue } = await queuedRepo();
    rig.webhooks.drop();
    const docs = await repo.openPull({ files: { 'README.md': 'More\n' } });
    const app = await repo.openPull({ files: { 'app/main.tf': USES_MODULE } });
    for (const pull of [docs, app])
      for (const context of ['atlantis/plan', 'atlantis/apply'])
        await pull.setStatus(context, 'success');
    rig.webhooks.hold();
    const shas = [await queue.add(docs.number), await queue.add(app.number)];
    await rig.webhooks.release();

    await commitBecomes(repo, shas[0], 'success');
    await commitBecomes(repo, shas[1], 'failure', /atlantis\/apply is not green on #2/);
    expect(await botSays(app, FAILED)).toContain('0/1 projects applied');
  });

  it('says nothing on a destroyed group, waits out an outage, and finds a lost webhook', async () => {
    const { repo, queue } = await queuedRepo();
    const docs = await greenPull(repo, { 'README.md': 'More\n' });
    rig.webhooks.hold();
    const destroyed = await queue.add(docs.number);
    await queue.remove(docs.number);
    await rig.webhooks.release();
    await server.stop();
    const sha = await queue.add(docs.number);
    rig.api.fail({ path: new RegExp(`${repo.name}/pulls/1$`), status: 502, times: Infinity });

    await server.start({ flags: { 'reconcile-interval': '1s' } });

    await eventually(
      async () => /queue\.check.*attempts\D+2/.test(server.log),
      () => `The check was not tried again.\n${server.log}`,
    );
    expect(await repo.statuses(sha)).toMatchObject({ 'atlantis/apply': { state: 'pending' } });
    rig.api.clear();
    await commitBecomes(repo, sha, 'success');
    expect(await repo.statuses(destroyed)).toEqual({});

    rig.webhooks.drop();
    await queue.remove(docs.number);
    await commitBecomes(repo, await queue.add(docs.number), 'success');
  });
});

describe("GitLab's merge train", () => {
  useForge(startGitlabRig);

  itGuardsTheQueue();

  it('gives a branch pipeline that is run again the statuses of its head', async () => {
    const repo = await rig.createRepo();
    const app = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
    await planned(app);

    const pipeline = await rig.driver.startBranchPipeline(repo.name, app.number);

    await eventually(
      async () => pipeline.jobs.some(({ name }) => name === 'atlantis/plan'),
      () => `The pipeline got no statuses.\n${server.log}`,
    );
    expect(pipeline.jobs).toContainEqual(
      expect.objectContaining({ name: 'atlantis/apply', status: 'running' }),
    );
  });
});
