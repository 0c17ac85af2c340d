import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { decodeJwt } from 'jose';
import { expect, it, onTestFinished } from 'vitest';
import { ask, planned, replanned, replyTo, statusBecomes } from '../support/e2e/conversation.js';
import { applied, backendRule } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { listenForTest } from '../support/loopback.js';
import { StateBackend } from '../support/state-backend.js';
import { ECHO_MODULE, rootConfig, unit } from '../support/terragrunt.js';
import { program, tools } from '../support/tools.js';

const ZONES = { root: '.', prod: 'prod/**', dev: 'dev/**' };

/** Each zone has its own credentials and may reach one site. `probe.sh` reports to all three. */
async function setUp() {
  const [rig, backend] = await Promise.all([startGithubRig(), StateBackend.start()]);
  onTestFinished(() => rig.stop());
  onTestFinished(() => backend.close());
  const reports = new Set();
  const rules: object[] = [backendRule(backend)];
  let probe = 'test ! -f /planlock/repo/noisy || { yes | head -c 3000000; sleep 40; }\n';
  for (const [zone, dir] of Object.entries(ZONES)) {
    const site = await listenForTest(
      createServer((request, response) => {
        void text(request).then((body) => {
          const [step, role, token] = body.split(' ');
          const { sub, aud } = decodeJwt(token);
          reports.add(`${step} reached ${zone} as ${role} ${aud} ${sub.replace(/^repo:.*?:/, '')}`);
          response.end();
        });
      }),
    );
    probe += `curl -s -d "$1 $ROLE $(cat $PLANLOCK_OIDC_TOKEN_FILE)" http://${site}/ >/dev/null\n`;
    const given = (role) => ({ env: { ROLE: `${zone}-${role}` }, oidc: { audience: zone } });
    rules.push({
      dir,
      credentials: { plan: given('reader'), apply: given('writer') },
      network: { allow: [site, new URL(backend.address('')).host] },
      ...(zone === 'prod' && { sources: { providers: [] } }),
    });
  }
  const entry = {
    id: '/.*/',
    allow_custom_workflows: true,
    allowed_overrides: ['workflow'],
    pre_workflow_hooks: [{ run: 'sh probe.sh pre-hook; ln -s ../dev prod/linked || true' }],
    post_workflow_hooks: [{ run: 'sh probe.sh post-hook', commands: 'apply' }],
    rules,
  };
  const server = new PlanlockProcess(rig, {
    repos: JSON.stringify({ repos: [entry] }),
    flags: {
      'allow-commands': 'all',
      'identity-issuer': 'https://identity.example.com',
      'max-run-output': '1MiB',
    },
    env: { PATH: `${tools.path}:${dirname(await program('terragrunt'))}` },
  });
  onTestFinished(() => server.destroy());
  await server.start();
  return { rig, backend, reports, files: { 'probe.sh': probe } };
}

const probing = (name) => ({ run: `sh /planlock/repo/probe.sh ${name}` });
const repoFile = (...projects) =>
  JSON.stringify({
    version: 3,
    projects: projects.map((project) => ({ workflow: 'own', ...project })),
    workflows: {
      own: {
        plan: { steps: [probing('plan'), 'init', 'plan'] },
        apply: { steps: [probing('apply'), 'apply'] },
        state_rm: { steps: ['init', probing('preview'), 'state_rm', probing('state-rm')] },
      },
    },
  });

const report = (step, zone, dir, phase) =>
  `${step} reached ${zone} as ${zone}-${phase === 'plan' ? 'reader' : 'writer'} ${zone} ` +
  `dir:${dir}:workspace:default:phase:${phase}`;
const HOOKS = ['pre-hook', 'post-hook'].map((step) => report(step, 'root', '.', 'plan'));

it("gives each kind of run its own directory's credentials, token and network", async () => {
  const { rig, backend, reports, files } = await setUp();
  const repo = await rig.createRepo({ ...files, 'modules/echo/main.tf': ECHO_MODULE });
  const odd = 'dev/a:phase:apply é';
  const hook = `before_hook "probe" {
    commands = ["plan"]
    execute  = ["sh", "/planlock/repo/probe.sh", "terragrunt"]
  }`;
  const pull = await repo.openPull({
    files: {
      'atlantis.yaml': repoFile({ dir: odd, name: 'prod/db' }, { dir: './prod/unit/' }),
      [`${odd}/main.tf`]: valueProject('one', backend.block('odd')),
      'prod/root.hcl': rootConfig(backend),
      'prod/unit/terragrunt.hcl': unit('"one"').replace(
        /terraform \{ (.*) \}/,
        (_all, source) => `terraform {\n${source}\n${hook}\n}`,
      ),
    },
  });
  const inOdd = (step, phase) => report(step, 'dev', 'dev/a%3Aphase%3Aapply%20%C3%A9', phase);
  await planned(pull);
  await ask(pull, 'atlantis approve', 'bob');
  await applied(pull);

  const { type, name } = backend.state('odd').resources[0];
  await replyTo(pull, () => pull.comment(`atlantis state rm -p prod/db ${type}.${name}`), /^## /);
  await statusBecomes(pull, 'atlantis/plan: prod/db', 'success', /previewed/);
  await ask(pull, 'atlantis approve -p prod/db --accept unmanaged', 'bob');
  await replanned(pull, () => applied(pull, '-p prod/db'));

  expect(reports).toEqual(
    new Set([
      ...HOOKS,
      ...['plan', 'preview'].map((step) => inOdd(step, 'plan')),
      ...['apply', 'state-rm'].map((step) => inOdd(step, 'apply')),
      ...['plan', 'terragrunt'].map((step) => report(step, 'prod', 'prod/unit', 'plan')),
      report('apply', 'prod', 'prod/unit', 'apply'),
    ]),
  );
  expect(await ask(pull, 'atlantis plan -d prod/linked')).toMatch(/symbolic link/);
}, 400_000);

it('holds deleted directories, previews and hooks to the rules and limits too', async () => {
  const { rig, backend, reports, files } = await setUp();
  const repo = await rig.createRepo({
    ...files,
    'atlantis.yaml': repoFile({ dir: 'prod/gone' }),
    'prod/gone/main.tf': valueProject('one', backend.block('gone')),
  });
  const random = (name) => `${backend.block(name)}resource "random_id" "id" { byte_length = 1 }\n`;
  const pull = await repo.openPull({
    files: {
      'atlantis.yaml': repoFile({ dir: 'prod/new' }),
      'prod/gone': null,
      'prod/new/main.tf': random('new'),
    },
  });

  const forbidden = /does not allow the provider \S+hashicorp\/random/;
  expect(await planned(pull)).toMatch(forbidden);
  expect(await ask(pull, 'atlantis import -d prod/new random_id.id AA')).toMatch(forbidden);
  expect(reports).toEqual(new Set([HOOKS[0], report('plan', 'prod', 'prod/gone', 'plan')]));
  await replyTo(pull, () => pull.push({ noisy: '' }), /hook .* failed[^]*--max-run-output sets/);
}, 400_000);
