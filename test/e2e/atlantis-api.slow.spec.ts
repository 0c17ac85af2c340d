import { createHmac, randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { botSays, planned, replanned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { auditOf } from '../support/e2e/gate.js';
import { API_SECRET, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { startReceiver } from '../support/receiver.js';

const KEY = randomBytes(32);
const FAILS_TO_APPLY = `resource "terraform_data" "value" {
  input = "no"
  lifecycle {
    postcondition {
      condition     = self.output == "yes"
      error_message = "It came out wrong."
    }
  }
}`;

let rig;
let server;
let receiver;

beforeAll(async () => {
  rig = await startGithubRig();
  receiver = await startReceiver(({ path }, response) => {
    if (path === '/hangs') return;
    if (path === '/flaky' && receiver.at(path).length === 1) response.statusCode = 503;
    response.end('{"ok":true}');
  });
  const http = (path, more = {}) => ({
    event: 'apply',
    kind: 'http',
    url: receiver.url + path,
    ...more,
  });
  const webhooks = [
    http('/hangs'),
    http('/flaky', { 'workspace-regex': 'def', 'branch-regex': '^main$' }),
    http('/never', { 'branch-regex': '^release' }),
    { event: 'apply', kind: 'slack', channel: 'deploys' },
  ];
  const flags = {
    webhooks: JSON.stringify(webhooks),
    'webhook-http-headers': '{"X-Team":["a","b"]}',
    'webhook-signing-secret': `whsec_${KEY.toString('base64')}`,
    'slack-token': 'xoxb-of-the-tests',
    'slack-api-url': `${receiver.url}/slack`,
  };
  server = await new PlanlockProcess(rig, { flags }).start();
});

afterAll(async () => {
  await server?.destroy();
  receiver?.close();
  await rig?.stop();
});

async function send(path, body?, token = API_SECRET) {
  const reply = await fetch(`${server.url}/api/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { 'X-Atlantis-Token': token },
    ...(body && { body: JSON.stringify(body) }),
  });
  return { status: reply.status, ...((await reply.json()) as any) };
}

const about = (pull, dirs, more = {}) => ({
  repository: pull.repo.name.toUpperCase(),
  ref: pull.branch,
  type: 'Github',
  pr: pull.number,
  paths: dirs.map((directory) => ({ directory })),
  ...more,
});

const arrived = (path, count) =>
  eventually(
    () => receiver.at(path).length >= count && receiver.at(path),
    () => server.log,
  );

it('plans, refuses until someone approves, applies that plan once, and tells the receivers', async () => {
  const repo = await rig.createRepo({ 'other/main.tf': valueProject('untouched') });
  const files = { 'app/main.tf': valueProject('one'), 'bad/main.tf': FAILS_TO_APPLY };
  const pull = await repo.openPull({ files });
  await planned(pull);

  const plan = await send('plan', about(pull, ['./app/', 'other']));
  expect(plan).toMatchObject({ status: 200, Error: null, Failure: '', PlansDeleted: false });
  expect(plan.ProjectResults).toMatchObject(
    ['app', 'other'].map((dir) => ({
      Command: 1,
      RepoRelDir: dir,
      Workspace: 'default',
      Error: null,
      PlanSuccess: {
        TerraformOutput: expect.stringContaining('1 to add'),
        ApplyCmd: `atlantis apply -d ${dir}`,
      },
    })),
  );
  expect((await send('locks')).Locks).toContainEqual({
    Name: `${repo.name}/app/default/`,
    ProjectName: '',
    ProjectRepo: repo.name,
    ProjectRepoPath: 'app',
    PullID: String(pull.number),
    PullURL: expect.stringContaining('/pull/'),
    User: 'api:secret',
    Workspace: 'default',
    Time: expect.stringMatching(/^\d{4}-/),
  });

  expect(await send('apply', about(pull, ['app']))).toMatchObject({
    status: 500,
    ProjectResults: [{ Command: 0, Failure: expect.stringContaining('Not approved') }],
  });

  await pull.approve();
  const head = await pull.head();
  expect(await send('apply', about(pull, ['app'], { ref: head }))).toMatchObject({
    status: 200,
    ProjectResults: [{ Failure: '', ApplySuccess: expect.stringContaining('Apply complete!') }],
  });
  expect(await botSays(pull, /^## Applied 1/)).toContain('Asked for by a caller of the API');
  expect(await auditOf(server, pull, 'apply.start')).toMatchObject([
    { actor: 'api:secret', source: 'api', outcome: 'ok', details: { approvers: ['bob'] } },
  ]);

  const [first, second] = await arrived('/flaky', 2);
  const { 'webhook-id': id, 'webhook-timestamp': time } = second.headers;
  const signature = createHmac('sha256', KEY).update(`${id}.${time}.${second.body}`);
  expect(first.headers['webhook-id']).toBe(id);
  expect(second.headers).toMatchObject({
    'webhook-signature': `v1,${signature.digest('base64')}`,
    'x-team': 'a, b',
  });
  expect(JSON.parse(second.body)).toMatchObject({
    Directory: 'app',
    Workspace: 'default',
    Success: true,
    Repo: { FullName: repo.name, CloneURL: `${rig.settings.baseUrl}/${repo.name}.git` },
    Pull: { Num: pull.number, HeadCommit: head, BaseBranch: 'main', Author: 'alice', State: 0 },
  });

  expect(await send('apply', about(pull, ['app', 'bad']))).toMatchObject({
    status: 500,
    ProjectResults: [
      {
        RepoRelDir: 'app',
        Error: null,
        ApplySuccess: '',
        Failure: expect.stringMatching(/applied/),
      },
      { RepoRelDir: 'bad', Error: {}, Failure: expect.stringContaining('It came out wrong.') },
    ],
  });
  const slack = await arrived('/slack/chat.postMessage', 2);
  expect(slack[0].headers.authorization).toBe('Bearer xoxb-of-the-tests');
  expect(slack.map(({ body }) => JSON.parse(body))).toMatchObject(
    ['good', 'danger'].map((color) => ({ channel: 'deploys', attachments: [{ color }] })),
  );
  expect(receiver.at('/hangs')).not.toEqual([]);
  expect(receiver.at('/never')).toEqual([]);
});

it('refuses what does not name an open pull at its head, and reports a failed plan', async () => {
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
  await planned(pull);
  const oldHead = await pull.head();
  await replanned(pull, () =>
    pull.push({ 'app/main.tf': valueProject('two', 'output "x" { value = var.no }') }),
  );

  for (const [more, status, text] of [
    [{ ref: oldHead }, 400, 'must be the head'],
    [{ ref: 'main' }, 400, 'must be the head'],
    [{ base_branch: 'release' }, 400, 'goes into `main`'],
    [{ pr: 0 }, 400, 'Open '],
    [{ pr: 99 }, 400, 'Cannot read'],
    [{ type: 'Gitlab' }, 400, 'Type must be Github'],
    [{ repository: 'else/where' }, 403, '--repo-allowlist'],
    [{ paths: [{ directory: '../x' }] }, 400, 'Paths.0.Directory'],
  ]) {
    for (const route of ['plan', 'apply']) {
      const reply = await send(route, about(pull, ['app'], more));
      expect(reply).toEqual({ status, error: expect.stringContaining(text as string) });
    }
  }
  expect((await send('plan', about(pull, ['app']), 'wrong')).status).toBe(401);
  expect(await auditOf(server, pull, 'command')).toEqual([]);

  expect(await send('plan', about(pull, ['app', 'missing']))).toMatchObject({
    status: 500,
    ProjectResults: [
      {
        Error: {},
        PlanSuccess: null,
        Failure: expect.stringContaining('undeclared input variable'),
      },
      { RepoRelDir: 'missing', Failure: expect.stringContaining('Not run') },
    ],
  });

  // The head moves after the call is checked, and before its command runs.
  const sync = rig.api.stall({
    method: 'GET',
    path: new RegExp(`/${repo.name}/issues/1/comments`),
  });
  const late = send('plan', about(pull, ['app'], { ref: await pull.head() }));
  await sync.reached;
  await pull.push({ 'app/main.tf': valueProject('three') });
  sync.release();
  expect((await late).ProjectResults).toMatchObject([
    { Failure: expect.stringContaining('must be the head') },
  ]);
});
