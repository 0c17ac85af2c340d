import { dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ask, botSays, planned, replanned, statusBecomes } from '../support/e2e/conversation.js';
import { applied, apply, auditOf, backendRule, refusal, starting } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';
import { ECHO_MODULE, rootConfig, unit } from '../support/terragrunt.js';
import { program, tools } from '../support/tools.js';

let rig;
let server;
let backend;

beforeAll(async () => {
  [rig, backend] = await Promise.all([startGithubRig(), StateBackend.start()]);
  const repos = [{ id: '/.*/', managed_state: true, rules: [backendRule(backend)] }];
  const env = { PATH: `${tools.path}:${dirname(await program('terragrunt'))}` };
  server = await new PlanlockProcess(rig, {
    repos: JSON.stringify({ repos }),
    env,
    flags: { 'allow-commands': 'all' },
  }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close()]);
});

/** Approves by comment and applies everything. Returns the report, and the plans that follow it. */
async function applyLayer(pull) {
  await ask(pull, 'atlantis approve', 'bob');
  let report;
  const next = await replanned(pull, async () => (report = await apply(pull)));
  return { report, next };
}

async function merged(files) {
  const pull = await (await rig.createRepo()).openPull({ files });
  await planned(pull);
  await ask(pull, 'atlantis approve', 'bob');
  await applied(pull);
  await pull.merge();
  await botSays(pull, /^Locks were released/);
  return pull.repo;
}

describe.concurrent('a pull', { timeout: 600_000 }, () => {
  it('with three new Terragrunt layers is applied in order, and never on mock outputs', async () => {
    const repo = await rig.createRepo({ 'modules/echo/main.tf': ECHO_MODULE });
    const pull = await repo.openPull({
      files: {
        'live/root.hcl': rootConfig(backend),
        'live/api/terragrunt.hcl': unit('"api on ${dependency.app.outputs.id}"', { app: '../app' }),
        'live/app/terragrunt.hcl': unit('"app in ${dependency.net.outputs.id}"', { net: '../net' }),
        'live/net/terragrunt.hcl': unit('"net"'),
      },
    });
    const first = await planned(pull);
    expect(first).toContain('## Plan for 3 projects');
    expect(first).toContain('**Waits for `live/net`.**');
    // The refusal costs no plan: this one is applied below.
    expect(await ask(pull, 'atlantis state rm -d live/net terraform_data.kept')).toContain(
      '`live/net` is a Terragrunt unit',
    );
    await ask(pull, 'atlantis approve', 'bob');
    expect(await refusal(pull, '-d live/api')).toEqual([
      starting('**Not ready.** It depends on `live/net`'),
      starting('**Not ready.** It depends on `live/app`'),
      starting('**Mock outputs.** Terragrunt made up outputs of `live/app`'),
    ]);

    const net = await applyLayer(pull);
    expect(net.report).toContain('## Applied 1 of 3 projects');
    expect(net.report).toContain('**Next:** `live/app`, `live/api` come later.');
    expect(net.next).toContain('"app in net"');
    expect(await refusal(pull, '-d live/app')).toEqual([starting('**Not approved.**')]);

    expect((await applyLayer(pull)).next).toContain('"api on app in net"');
    await ask(pull, 'atlantis approve', 'bob');
    await applied(pull);
    await statusBecomes(pull, 'atlantis/apply', 'success', /^3\/3 projects applied/);
    expect(backend.state('api').outputs.id.value).toBe('api on app in net');
    expect(backend.writes.filter(({ state }) => state.includes('mock'))).toEqual([]);
  });

  it('that deletes and moves directories is held until each state is accounted for', async () => {
    const remote = (name) => valueProject(name, backend.block(name));
    const repo = await merged({
      'doomed/main.tf': remote('doomed'),
      'old/main.tf': remote('moving'),
      'managed/main.tf': valueProject('managed'),
      'modules/unused/main.tf': 'variable "needed" {}\n',
    });
    await repo.push('main', {
      'empty/main.tf': remote('empty'),
      'never/main.tf': valueProject('x'),
    });
    const gone = ['doomed', 'old', 'managed', 'modules', 'empty', 'never'];
    const pull = await repo.openPull({
      files: {
        ...Object.fromEntries(gone.map((dir) => [dir, null])),
        'new/main.tf': remote('moving'),
        'apps/other/main.tf': valueProject('other'),
      },
    });
    const plan = await planned(pull);
    expect([...plan.matchAll(/^### `(.*)`/gm)].map(([, dir]) => dir).toSorted()).toEqual(
      'apps/other doomed empty managed new old'.split(' '),
    );
    expect(plan).toContain('Moved to `new`, which uses the same state.');
    expect(plan).toContain('Its state is empty, so the directory can go.');
    expect(plan).toContain('This pull removes `managed`, whose state still holds');
    await statusBecomes(pull, 'atlantis/apply', 'pending', /deleted directory/);

    await ask(pull, 'atlantis approve', 'bob');
    expect(await refusal(pull, '-d doomed')).toEqual([starting('**Directory deleted.**')]);
    expect(await ask(pull, 'atlantis abandon -d managed')).toContain('they are the author');
    expect(await ask(pull, 'atlantis abandon -d managed', 'bob')).toContain('**Abandoned.**');
    expect(await auditOf(server, pull, 'project.abandon')).toMatchObject([
      { actor: 'bob', outcome: 'ok', subject: { dir: 'managed' } },
    ]);

    await replanned(pull, () => pull.comment('atlantis plan -d doomed -- -destroy'));
    expect(await refusal(pull, '-d doomed')).toEqual([starting('**Not approved.**')]);
    await ask(pull, 'atlantis approve', 'bob');
    await applied(pull);
    await statusBecomes(pull, 'atlantis/apply', 'success');
    expect(backend.state('doomed').resources).toEqual([]);
    expect(backend.state('moving').resources).toHaveLength(1);
  });

  it('skips later execution order groups after a failure, if it is told to', async () => {
    const projects = [
      { dir: 'a', execution_order_group: 2 },
      { dir: 'b', execution_order_group: 1 },
    ];
    const failing =
      'resource "terraform_data" "x" {\n provisioner "local-exec" { command = "false" }\n}\n';
    const pull = await (
      await rig.createRepo()
    ).openPull({
      files: {
        'atlantis.yaml': JSON.stringify({
          version: 3,
          abort_on_execution_order_fail: true,
          projects,
        }),
        'a/main.tf': valueProject('a'),
        'b/main.tf': failing,
      },
    });
    await planned(pull);
    await ask(pull, 'atlantis approve --accept runs-code', 'bob');
    const report = await apply(pull);
    expect(report).toContain('**Apply failed.**');
    expect(report).toContain('**Skipped.** `b` in an earlier group was not applied');
  });
});
