import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ConsoleServer } from '../support/console/console-server.js';
import { approveAndApply, planned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';
import { startReceiver } from '../support/receiver.js';

// The tests follow one project, in order. Only they start checks: the schedule is for leap days.

const world = realpathSync(mkdtempSync(join(tmpdir(), 'planlock-world-')));
const file = join(world, 'rules.txt');
const project = (value) =>
  valueProject(
    value,
    `resource "local_file" "rules" {\n  filename = "${file}"\n  content = "closed"\n}\n`,
  );

let rig, site, receiver, latch, repo, alice, projectPath;

beforeAll(async () => {
  [rig, latch] = await Promise.all([startGiteaRig(), Latch.counter()]);
  receiver = await startReceiver((_, response) => response.end('{"ok":true}'));
  const held = { run: `[ "$PULL_NUM" != 0 ] || ${latch.command}` };
  const rules = [
    { dir: '**', drift: { schedule: '0 0 29 2 *', issue: true } },
    { dir: 'unwatched', drift: false },
  ];
  site = await ConsoleServer.start(rig, {
    repos: JSON.stringify({
      repos: [
        { id: '/.*/', managed_state: true, rules },
        { id: '/infra-2$/', pre_workflow_hooks: [{ run: 'true' }] },
      ],
      workflows: { default: { plan: { steps: ['init', held, 'plan'] } } },
    }),
    flags: {
      // A sandbox lets no apply write to the host, which stands for the world here.
      sandbox: 'none',
      'parallel-pool-size': '1',
      'slack-token': 'xoxb-test',
      'slack-api-url': `${receiver.url}/slack`,
      webhooks: JSON.stringify([
        { event: 'drift', kind: 'http', url: `${receiver.url}/drift` },
        { event: 'drift', kind: 'slack', channel: 'drift' },
        { event: 'apply', kind: 'http', url: `${receiver.url}/apply` },
      ]),
    },
  });
  repo = await rig.createRepo();
  await repo.push('main', { 'app/main.tf': '', 'unwatched/main.tf': '' });
  const pull = await repo.openPull({ files: { 'app/main.tf': project('one') } });
  await planned(pull);
  await approveAndApply(pull);
  await pull.merge();
  alice = await site.signIn('alice');
}, 300_000);

afterAll(async () => {
  await site?.destroy();
  await Promise.all([rig?.stop(), latch?.close()]);
  receiver?.close();
  rmSync(world, { recursive: true });
});

const until = (probe) => eventually(probe, () => site.server.log.slice(-3000));
const listed = async (search) => (await alice.get(`drift/projects?search=${search}`)).body.items;
const told = () => receiver.at('/drift').map(({ body }) => JSON.parse(body));
const issues = () =>
  rig.driver.admin.call('GET', `/repos/${repo.name}/issues?type=issues&state=all`);
const causes = ({ findings }) => findings.items.map(({ address, cause }) => `${address} ${cause}`);
const request = async () => (await alice.post(`${projectPath}/checks`)).body;

const ended = ({ id }) =>
  until(async () => {
    const { body } = await alice.get(`drift/checks/${id}`);
    return body.endedAt && body;
  });
const check = async () => ended(await request());

/** The check that starts by itself after `earlier`. */
const successorOf = (earlier) =>
  until(async () => {
    const { latest } = (await alice.get(projectPath)).body;
    return latest.id !== earlier.id && ended(latest);
  });

it('finds the projects of the default branch, and lets only writers check them', async () => {
  await site.server.restart();
  const [app, ...others] = await until(async () => (await listed('')).length > 0 && listed(''));
  projectPath = `drift/projects/${app.id}`;

  expect([app.project.dir, app.latest, others]).toEqual(['app', null, []]);
  expect((await site.withApiSecret().post(`${projectPath}/checks`)).status).toBe(403);
  expect((await (await site.signIn('reader')).post(`${projectPath}/checks`)).status).toBe(403);
  const first = await check();
  expect(first).toMatchObject({ status: 'clean', requestedBy: 'alice', branch: 'main' });
  expect((await alice.get(`runs/${first.runId}/log`)).text).toContain('No changes');
});

it('reports an object that was changed by hand, once', async () => {
  writeFileSync(file, 'open');

  const found = await check();
  const [issue] = await until(async () => (await issues()).length > 0 && issues());
  const again = await check();

  expect([found, again].map(causes)).toEqual([1, 2].map(() => ['local_file.rules outside']));
  expect(issue).toMatchObject({ state: 'open', title: 'Drift in app/default' });
  expect(issue.body).toContain('`local_file.rules`: it was deleted');
  expect(told()).toMatchObject([
    {
      repository: repo.name,
      detection_id: found.id,
      projects: [{ path: 'app', has_drift: true, to_add: 1, findings: [{ cause: 'outside' }] }],
    },
  ]);
  expect(await issues()).toMatchObject([{ updated_at: issue.updated_at }]);
  expect((await alice.get('locks')).body.items).toEqual([]);
});

it('tells what was merged without an apply from that, and rewrites the issue', async () => {
  await repo.push('main', { 'app/main.tf': project('two') });

  const found = await check();

  expect(causes(found)).toEqual(['local_file.rules outside', 'terraform_data.value unapplied']);
  expect(found.findings.items[1].attributes).toMatchObject([
    { path: 'input', actual: { text: '"one"' }, configured: { text: '"two"' } },
  ]);
  await until(async () => (await issues())[0].body.includes('Merged but not applied'));
  // Each receiver's messages keep their order, so a repeat of the first would have come by now.
  await until(() => told().at(-1).detection_id === found.id);
  expect([told().length, (await issues()).length]).toEqual([2, 1]);
});

it('gives its slot to a pull, distrusts a check that an apply overtook, and then names the pull', async () => {
  latch.hold();
  const before = latch.arrivals;
  const asked = await request();
  await latch.reached(before + 1);

  const pull = await repo.openPull({ files: { 'app/main.tf': project('three') } });
  await planned(pull);
  await latch.reached(before + 2);
  expect((await alice.get('workers')).body.nodes[0].driftChecks).toBe(1);
  await approveAndApply(pull);
  latch.release();

  expect(await ended(asked)).toMatchObject({ status: 'inconclusive', counts: null });
  const next = await successorOf(asked);
  expect(causes(next)).toEqual(['terraform_data.value open-pull']);
  expect(next.findings.items[0].pull.number).toBe(pull.number);
  await until(async () => (await issues())[0].state === 'closed');
  await pull.merge();
  expect((await successorOf(next)).status).toBe('clean');
});

it('shows a check that fails as failed, and says so', async () => {
  await repo.push('main', { 'app/broken.tf': 'output "a" { value = var.missing }\n' });

  const found = await check();

  expect(found).toMatchObject({ status: 'failed', counts: null });
  expect(found.failure).toContain('undeclared input variable');
  await until(() => told().at(-1).projects[0].status === 'failed');
  await until(async () => (await issues()).some(({ title }) => title.endsWith('fails')));
});

it('shows a repository whose config cannot be read as failed, until it can', async () => {
  await repo.push('main', { 'atlantis.yaml': 'version: 3\nprojects: 7\n' });
  expect(await check()).toMatchObject({
    status: 'failed',
    failure: expect.stringContaining('atlantis.yaml'),
    runId: null,
  });
  expect(await listed('')).toMatchObject([1, 2].map(() => ({ latest: { status: 'failed' } })));

  await repo.push('main', { 'atlantis.yaml': null, 'app/broken.tf': null });
  expect((await check()).status).toBe('clean');

  expect(await listed('')).toHaveLength(1);
  await until(async () => (await issues()).every(({ state }) => state === 'closed'));
  const slack = () => receiver.at('/slack/chat.postMessage');
  await until(() => told().length === 7 && slack().length === 7);
  expect(told().map(({ projects: [{ path, status }] }) => `${path} ${status}`)).toEqual([
    'app drifted',
    'app drifted',
    'app resolved',
    'app failed',
    ' failed',
    ' resolved',
    'app resolved',
  ]);
  expect(receiver.at('/apply')).toHaveLength(2);
  const events = await site.server.auditEvents();
  const requests = events.filter(({ action }) => action === 'drift.request');
  expect(requests.slice(0, 2)).toMatchObject([
    { actor: 'reader', outcome: 'refused' },
    { actor: 'alice', outcome: 'ok', subject: { dir: 'app' } },
  ]);
});

it('says why it cannot check a repository with pre-workflow hooks', async () => {
  await (await rig.createRepo()).openPull();

  const [{ latest }] = await until(
    async () => (await listed('infra-2')).length > 0 && listed('infra-2'),
  );

  expect(latest.status).toBe('failed');
  expect(latest.failure).toContain('drift.skip_hooks');
});
