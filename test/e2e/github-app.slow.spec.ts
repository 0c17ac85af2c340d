import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { BIN } from '../support/cluster/node-process.js';
import { PlanlockProcess, runPlanlock } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { APP_BOT } from '../support/forge/github/app.js';
import { startGithubRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';

let rig, app;

beforeAll(async () => {
  rig = await startGithubRig();
  app = rig.driver.installApp();
});
afterAll(() => rig?.stop());

it('registers an App for whoever has the link, and writes its flags to a new file', async () => {
  const file = join(scratchDir(), 'app.yaml');
  const args = ['github-app', '--atlantis-url=https://planlock.example.test/', '--gh-org=acme'];
  args.push(`--gh-hostname=${rig.settings.baseUrl}`, `--out=${file}`);
  const child = spawn(process.execPath, [BIN, ...args]);
  onTestFinished(() => void child.kill());
  const ended = once(child, 'close');
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  await once(child.stdout, 'data');
  const link = new URL(/http\S+/.exec(output)![0]);
  app.codes.add('the-code');

  const page = (await (await fetch(link)).text()).replaceAll('&#34;', '"');
  const manifest = JSON.parse(/name="manifest" value="(.*)">/.exec(page)![1]);
  expect(page).toContain(
    `${rig.settings.baseUrl}/organizations/acme/settings/apps/new${link.search}`,
  );
  expect(manifest.hook_attributes.url).toBe('https://planlock.example.test/events');
  expect((await fetch(`${manifest.redirect_url}?state=other&code=the-code`)).status).toBe(404);
  await fetch(`${manifest.redirect_url}${link.search}&code=the-code`);

  expect(await ended).toEqual([0, null]);
  expect(parse(readFileSync(file, 'utf8'))).toMatchObject({
    'gh-app-id': app.id,
    'gh-app-key': app.pem,
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(output).not.toMatch(/PRIVATE KEY|hook-secret/);
  expect((await runPlanlock(args)).stderr).toContain('EEXIST');
});

it('plans from a missed webhook with a private module, and applies past its own required status', async () => {
  const modules = await rig.createRepo({ 'value/main.tf': valueProject('private') });
  const noSecrets = { run: "! env | grep -E 'gh[s]_|PRIVATE.KEY'" };
  const onlyHttp = { env: { name: 'GIT_ALLOW_PROTOCOL', value: 'http' } };
  const server = new PlanlockProcess(rig, {
    repos: JSON.stringify({
      repos: [{ id: '/.*/', managed_state: true, apply_requirements: ['mergeable'] }],
      workflows: {
        default: {
          plan: { steps: [onlyHttp, 'init', noSecrets, 'plan'] },
          apply: { steps: [noSecrets, 'apply'] },
        },
      },
    }),
    env: { PLANLOCK_GH_APP_KEY: app.pem },
    flags: {
      'gh-user': null,
      'gh-token': null,
      'gh-app-id': String(app.id),
      'write-git-creds': 'true',
      'log-level': 'debug',
    },
  });
  onTestFinished(() => server.destroy());
  await server.start();
  rig.webhooks.drop();
  const repo = await rig.createRepo();
  await repo.protect('main', { contexts: ['atlantis/apply', 'ci'] });
  const source = `git::${rig.settings.baseUrl}/${modules.name}.git//value`;
  const pull = await repo.openPull({
    files: { 'app/main.tf': `module "value" { source = "${source}" }\n` },
  });
  const opened = repo.deliveries().at(-1);
  const failure = { status_code: 0, redelivery: false, delivered_at: new Date().toISOString() };
  app.deliveries.push({ id: 1n, guid: 'g', event: opened.event, installation_id: 7, ...failure });
  let restarted;
  app.onRedeliver = async () => (await restarted, (await rig.webhooks.replay(opened))[0]);
  rig.webhooks.pass();
  const said = async () =>
    (await rig.driver.listComments(repo.name, pull.ref.number))
      .filter(({ author }) => author === APP_BOT)
      .map(({ body }) => body);
  const says = (text) =>
    expect.poll(async () => (await said()).join(), { timeout: 90_000 }).toContain(text);

  await (restarted = server.restart());
  await says('1 to add');
  await pull.setStatus('ci', 'pending');
  await pull.comment('atlantis apply');
  await says('the required check `ci` has not passed');

  await pull.approve('bob');
  await pull.setStatus('ci', 'success');
  const result = rig.api.stall({ method: 'POST', path: /comments$/ });
  await pull.comment('atlantis apply');
  await result.reached;
  app.grants.clear();
  result.release();
  await says('Applied');

  expect((await said()).filter((body) => body.includes('Applied'))).toHaveLength(1);
  expect(app.issued.filter(({ permissions }) => permissions)).toMatchObject([
    { permissions: { contents: 'read' } },
  ]);
  expect(server.log + (await said()).join()).not.toMatch(/ghs_|PRIVATE KEY|eyJhbGci/);
}, 240_000);
