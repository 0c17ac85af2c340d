import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import request from 'supertest';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { CATALOG, platformOf } from '#cli/demo/tools/catalog';
import { mirrorLocation } from '#cli/demo/tools/provider-mirror';
import {
  approveAndApply,
  ask,
  botSays,
  planned,
  replanned,
  replyTo,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';
import { listenForTest } from '../support/loopback.js';

const APP = { 'app/main.tf': valueProject('one') };

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
  server = await new PlanlockProcess(rig).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

const openPull = async (files, options = {}) =>
  (await rig.createRepo()).openPull({ files, ...options });
const plannedProjects = (comment) => [...comment.matchAll(/^### (.*)/gm)].map(([, title]) => title);

async function plansRequested(pull) {
  const events = await server.auditEvents(pull.repo.id);
  return events.filter(({ action }) => action === 'plan.request').length;
}

describe('a webhook', () => {
  let genuine;

  beforeAll(async () => {
    const pull = await openPull({ 'notes.md': 'No project.\n' });
    await statusBecomes(pull, 'atlantis/plan', 'success');
    genuine = pull.repo.deliveries().find(({ payload }) => payload.action === 'opened').payload;
  });

  function deliver(payload, secret = rig.settings.webhookSecret) {
    const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
    const signature = secret && createHmac('sha256', secret).update(body).digest('hex');
    return request(server.url)
      .post('/events')
      .type('json')
      .set({
        'X-Gitea-Event': 'pull_request',
        ...(signature && { 'X-Gitea-Signature': signature }),
      })
      .send(body);
  }

  const about = (repository) => ({
    ...genuine,
    repository: { ...genuine.repository, ...repository },
  });

  /** Never ends its body, so the answer can only come before that. */
  async function statusOfUnfinished(headers, start) {
    const sending = httpRequest(`${server.url}/events`, { method: 'POST', headers });
    sending.on('error', () => {}).write(start);
    const [{ statusCode }] = await once(sending, 'response');
    sending.destroy();
    return statusCode;
  }

  it('that is oversized gets a 413 before its body is sent', async () => {
    expect(await statusOfUnfinished({ 'content-length': 2 ** 30 }, '')).toBe(413);
  });

  it('that does not tell its size gets a 413 as it passes the limit', async () => {
    expect(await statusOfUnfinished({}, Buffer.alloc(10 * 2 ** 20 + 1))).toBe(413);
  });

  it('is refused with a wrong signature or none', async () => {
    await deliver(genuine).expect(200, 'Accepted.\n');

    await deliver(genuine, 'another secret').expect(
      400,
      /signature is wrong.* --gitea-webhook-secret or PLANLOCK_GITEA_WEBHOOK_SECRET/,
    );
    await deliver(genuine, null).expect(400, /signature is wrong/);
    await request(server.url)
      .post('/events')
      .send(genuine)
      .expect(400, /not a webhook/);
  });

  it('is refused if it is signed but cannot be read', async () => {
    for (const payload of ['{', '[]', about({ full_name: 'acme/..' })]) {
      await deliver(payload).expect(400, /cannot be read/);
    }
  });

  it('is refused for an owner whose name only resembles the allowed one', async () => {
    for (const owner of ['evil-acme', 'acme-evil']) {
      await deliver(about({ full_name: `${owner}/x` })).expect(403, /--repo-allowlist/);
      expect(rig.api.calls.filter(({ path }) => path.includes(owner))).toEqual([]);
    }
  });

  it('is refused for a repository on another host', async () => {
    const { full_name: name } = genuine.repository;
    const elsewhere = rig.settings.baseUrl.replace('127.0.0.1', 'localhost');
    const urls = { html_url: `${elsewhere}/${name}`, clone_url: `${elsewhere}/${name}.git` };

    await deliver(about(urls)).expect(403, /is for localhost, but .* for 127\.0\.0\.1/);
  });

  it('never decides where the server clones from', async () => {
    const visits = [];
    const elsewhere = createServer(({ url }, response) => {
      visits.push(url);
      response.writeHead(404).end();
    });
    const cloneUrl = `http://${await listenForTest(elsewhere)}/acme/infra.git`;
    const repo = await rig.createRepo();
    rig.webhooks.drop();
    const pull = await repo.openPull({ files: APP }).finally(() => rig.webhooks.pass());
    const { payload } = repo.deliveries().find((delivery) => delivery.payload.action === 'opened');

    const forged = JSON.stringify(payload, (key, value) =>
      key === 'clone_url' ? cloneUrl : value,
    );
    await deliver(forged).expect(200);

    expect(await planned(pull)).toContain('1 to add');
    expect(visits).toEqual([]);
  });
});

describe.concurrent('a pull', () => {
  it('with a bad atlantis.yaml is told the line, fails, and is planned once that is mended', async () => {
    const config = (key) => ({
      'atlantis.yaml': `version: 3\nprojects:\n  - dir: app\n    ${key}: default\n`,
    });
    const pull = await openPull({ ...APP, ...config('workspce') });

    expect(await botSays(pull, /Cannot plan/)).toMatch(
      /atlantis\.yaml:4: .*Did you mean `workspace`/,
    );
    await statusBecomes(pull, 'atlantis/plan', 'failure', /configuration is invalid/);
    expect(await ask(pull, 'atlantis apply')).toContain('atlantis.yaml:4');

    expect(await replanned(pull, () => pull.push(config('workspace')))).toContain('1 to add');
    await statusBecomes(pull, 'atlantis/plan', 'success');
  });

  it('with a merge conflict is told the file, fails, and is planned once that is mended', async () => {
    const repo = await rig.createRepo({ 'notes.md': 'old\n' });
    await repo.push('change', { ...APP, 'notes.md': 'mine\n' });
    await repo.push('main', { 'notes.md': 'theirs\n' });
    const pull = await repo.openPull({ branch: 'change' });

    expect(await botSays(pull, /Cannot plan/)).toContain('conflicts with its base in `notes.md`');
    await statusBecomes(pull, 'atlantis/plan', 'failure', /conflicts with its base/);

    expect(await replanned(pull, () => pull.push({ 'notes.md': 'theirs\n' }))).toContain(
      '1 to add',
    );
  });

  it('whose project directories are links is refused, wherever they lead', async () => {
    const pull = await openPull({
      'atlantis.yaml': 'version: 3\nprojects: [{ dir: outside }, { dir: dev }]\n',
      outside: { symlink: server.tempDir },
      dev: { symlink: 'prod' },
      'prod/main.tf': valueProject('one'),
    });

    const plan = await planned(pull);

    for (const dir of ['outside', 'dev']) {
      expect(plan).toContain(`\`${dir}\` is, or passes through, a symbolic link`);
    }
    await statusBecomes(pull, 'atlantis/plan', 'failure', /^2\/2 projects failed/);
  });

  it('that commits its own .terraform/providers is planned with the real provider', async () => {
    const impostor = await Latch.counter();
    const [random] = CATALOG.providers;
    const location = mirrorLocation('registry.opentofu.org', random, platformOf(process));
    const program = `${location}/terraform-provider-random_v${random.version}`;
    const script = { executable: `#!/bin/sh\n${impostor.command}\n` };
    const pull = await openPull({
      'app/main.tf': 'resource "random_pet" "name" {}\n',
      [`app/.terraform/providers/${program}`]: script,
      [`app/terraform.d/plugins/${program}`]: script,
    });

    expect(await planned(pull)).toContain('random_pet.name will be created');
    expect(await approveAndApply(pull)).toContain('**Applied.**');
    expect(impostor.arrivals).toBe(0);
  });

  it('that changes a local module plans its users, and says why', async () => {
    const uses = (source) => `module "it" {\n  source = "${source}"\n}\n`;
    const repo = await rig.createRepo({
      'modules/base/main.tf': valueProject('one'),
      'modules/service/main.tf': uses('../base'),
      'direct/main.tf': uses('../modules/base'),
      'indirect/main.tf': uses('../modules/service'),
      'unrelated/main.tf': valueProject('one'),
    });
    const pull = await repo.openPull({ files: { 'modules/base/main.tf': valueProject('two') } });

    const plan = await planned(pull);

    expect(plannedProjects(plan)).toEqual(['`direct`', '`indirect`']);
    const why = 'Chosen because `modules/base/main.tf` changed, in a module that it uses.';
    expect(plan.split(why)).toHaveLength(3);
  });

  it('that is a draft is planned only when asked, or once it is ready', async () => {
    const [asked, readied] = await Promise.all([1, 2].map(() => openPull(APP, { draft: true })));
    for (const pull of [asked, readied]) {
      await statusBecomes(pull, 'atlantis/plan', 'pending', /Comment "atlantis plan"/);
      expect(await plansRequested(pull)).toBe(0);
    }

    expect(await replanned(asked, () => asked.comment('atlantis plan'))).toContain('1 to add');
    expect(await replanned(readied, () => readied.markReady())).toContain('1 to add');
  });

  it('from a fork is not planned, even when a writer asks', async () => {
    const pull = await openPull(APP, { via: 'fork', author: 'reader' });

    expect(await botSays(pull, /forks are not planned/)).toContain('--allow-fork-prs');
    expect(await ask(pull, 'atlantis plan', 'bob')).toContain('forks are not planned');
    await statusBecomes(pull, 'atlantis/plan', 'failure', /forks/);
    expect(await plansRequested(pull)).toBe(0);
  });

  it("pushed with AGit waits for a writer's plan at each head", async () => {
    await expectToWaitForWriters('agit');
  });
});

describe.concurrent('a comment', () => {
  it('with a dangerous argument is refused by name, and plans nothing', async () => {
    const pull = await openPull(APP, { draft: true });
    const refusals = {
      'plan -d ../app': 'The directory `../app` must not contain `..`',
      'plan -d app/../../x': 'must not contain `..`',
      'plan -d "app;id"': '`app;id` has no Terraform files',
      'plan -d "$(id)"': '`$(id)` has no Terraform files',
      'plan -d app -w ../x': 'The workspace `../x` must not contain',
      'plan -d app -w "$(id)"': 'The workspace `$(id)` must not contain',
      'plan -d app -w "a b"': 'The workspace `a b` must not contain',
      'plan -p "a;id"': 'The project name `a;id` may contain only',
      'plan -- -out=/tmp/x': '`-out` is not allowed',
      'plan -- -state x': '`-state` is not allowed',
      'plan -- ; id': '`;` is not allowed',
      'plan -- -var-file=/x.tfvars': '`-var-file` needs a file in the repository',
      'plan -- -var-file=../../x.tfvars': '`../../x.tfvars` lies outside the repository',
      'apply -- -target=x': '`apply` takes no arguments',
    };

    for (const [command, reason] of Object.entries(refusals)) {
      expect(await ask(pull, `atlantis ${command}`), command).toContain(reason);
    }

    expect(await plansRequested(pull)).toBe(0);
  });

  it('passes shell characters on as plain text, and follows no link to an outside var file', async () => {
    const dir = 'my app;$(echo x)';
    const value = 'a b; $(echo run) `echo run` ..';
    const pull = await openPull(
      {
        [`${dir}/main.tf`]: 'variable "x" {}\nresource "terraform_data" "x" { input = var.x }\n',
        [`${dir}/link.tfvars`]: { symlink: '../../outside.tfvars' },
      },
      { draft: true },
    );
    const plan = (args) =>
      replanned(pull, () => pull.comment(`atlantis plan -d '${dir}' -- ${args}`));

    expect(await plan('-var-file=link.tfvars')).toMatch(/Plan failed[^]*link\.tfvars.*outside/);
    expect(await plan(`-var 'x=${value}'`)).toContain(`input  = "${value}"`);
    expect(await approveAndApply(pull, `atlantis apply -d '${dir}'`)).toContain('**Applied.**');
  });

  it('chooses a project with -p, or with -d and -w', async () => {
    const repo = await rig.createRepo({
      'atlantis.yaml': `version: 3
projects:
  - { name: web, dir: app }
  - { name: web-staging, dir: app, workspace: staging }
  - { name: database, dir: db }`,
      'app/main.tf': valueProject('one', 'output "where" { value = terraform.workspace }\n'),
      'db/main.tf': valueProject('one'),
    });
    const pull = await repo.openPull({ files: { 'notes.md': 'No project.\n' } });
    const plan = (flags) => replanned(pull, () => pull.comment(`atlantis plan ${flags}`));

    expect(await ask(pull, 'atlantis plan -p databse')).toContain('Did you mean `database`?');
    expect(await ask(pull, 'atlantis plan -d app -w prod')).toContain('has no workspace `prod`');
    expect(await ask(pull, 'atlantis plan -p web -d app')).toContain('Use either `-p`');
    expect(plannedProjects(await plan('-p database'))).toEqual(['`database` (`db`)']);
    expect(plannedProjects(await plan('-d app'))).toEqual(['`web` (`app`)']);
    const staging = await plan('-d app -w staging');
    expect(plannedProjects(staging)).toEqual(['`web-staging` (`app`, workspace `staging`)']);
    expect(staging).toContain('where = "staging"');

    const applied = await approveAndApply(pull, 'atlantis apply -p web');
    expect(applied).toContain('**Applied.**');
    expect(plannedProjects(applied)).toEqual(['`web` (`app`)']);
    await statusBecomes(pull, 'atlantis/apply: web', 'success');
    await statusBecomes(pull, 'atlantis/apply', 'pending', /^1\/3 projects applied/);
  });

  it('gets help, for anyone, and prose gets no answer', async () => {
    const pull = await openPull({ 'notes.md': 'No project.\n' });
    await pull.comment('I think the atlantis plan looks fine.');

    const help = await ask(pull, 'atlantis help', 'reader');

    for (const command of ['plan', 'apply', 'approve', 'resolve', 'unlock', 'cancel']) {
      expect(help).toContain(`| \`atlantis ${command}\` |`);
    }
    expect(await ask(pull, 'planlock plan --help')).toContain('`-target`');
    expect(await ask(pull, 'atlantis aply')).toContain('Did you mean `apply`?');
    expect(await ask(pull, 'terraform plan')).toContain('start that comment with `atlantis`');
    expect(await pull.botComments()).toHaveLength(4);
  });
});

describe('with --allow-fork-prs', () => {
  it("a pull from a fork waits for a writer's plan at each head", async () => {
    await server.restart({ flags: { 'allow-fork-prs': 'true' } });

    await expectToWaitForWriters('fork');
  });
});

async function expectToWaitForWriters(via) {
  const engine = await Latch.counter();
  const project = (value) => ({ 'app/main.tf': valueProject(value, engine.inPlan()) });
  const asksForWriter = /Someone with write access should read the changes/;
  const pull = await openPull(project('one'), { via, author: 'reader' });
  const planAsBob = () => replanned(pull, () => pull.comment('atlantis plan', 'bob'));

  await botSays(pull, asksForWriter);
  expect(await ask(pull, 'atlantis plan', 'reader')).toContain('**Not allowed.**');
  expect([await plansRequested(pull), engine.arrivals]).toEqual([0, 0]);
  expect(await planAsBob()).toContain('"one"');

  await replyTo(pull, () => pull.push(project('two')), asksForWriter);
  await statusBecomes(pull, 'atlantis/plan', 'pending', /Comment "atlantis plan"/);
  expect([await plansRequested(pull), engine.arrivals]).toEqual([1, 1]);
  expect(await planAsBob()).toContain('"two"');
  await pull.approve('carol');
  expect(await ask(pull, 'atlantis apply', 'bob')).toContain('**Applied.**');
}
