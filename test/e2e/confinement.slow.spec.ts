import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ScaledPlanlock } from '../support/cluster/scaled-planlock.js';
import { approveAndApply, planned, replanned } from '../support/e2e/conversation.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { RUNAWAYS, SMALL_LIMIT_FLAGS } from '../support/runaways.js';
import { startSite, visitsTo } from '../support/web-site.js';

const NOBODY = 65534;
const IS_ROOT = process.getuid!() === 0;
const GIVE_UP_ROOT = `process.setgroups([]);process.setgid(${NOBODY});process.setuid(${NOBODY})`;

const reposWith = (network, hooks: object[] = []) => `
repos:
  - id: /.*/
    pre_workflow_hooks: ${JSON.stringify(hooks)}
    managed_state: true
    rules: [{ dir: '**', network: ${JSON.stringify(network)} }]
workflows:
  default:
    plan:
      steps: [run: test ! -f plan.sh || . ./plan.sh, init, plan]
`;

let rig;
beforeAll(async () => {
  rig = await startGithubRig();
});
afterAll(() => rig?.stop());

it('holds runs to their network and their limits, as a user other than root', async () => {
  const [allowed, other] = await Promise.all([startSite(), startSite()]);
  const server = new PlanlockProcess(rig, {
    repos: reposWith({ allow: [allowed.http, allowed.tls] }),
    flags: SMALL_LIMIT_FLAGS,
    env: IS_ROOT ? { NODE_OPTIONS: `--import=data:text/javascript,${GIVE_UP_ROOT}` } : {},
  });
  onTestFinished(() => server.destroy());
  if (IS_ROOT) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, server.dir]);
  await server.start();
  expect(statSync(join(server.dir, 'data/work')).uid).not.toBe(0);
  const { script, certificates, served } = visitsTo(allowed, other);
  const repo = await rig.createRepo();

  const project = { 'app/main.tf': valueProject('one'), 'app/sites.pem': certificates };
  const pull = await repo.openPull({ files: project });
  await planned(pull);
  for (const { script: runaway, message } of Object.values(RUNAWAYS)) {
    const push = () => pull.push({ 'app/plan.sh': runaway, 'app/main.tf': valueProject(message) });
    expect(await replanned(pull, push)).toContain(message);
  }
  await replanned(pull, () =>
    pull.push({ ...project, 'app/plan.sh': `${script}grep CapEff /proc/self/status` }),
  );

  expect(await approveAndApply(pull)).toContain('Apply complete!');
  const events = await server.auditEvents();
  expect(events.filter(({ action }) => action === 'state.write')).not.toEqual([]);
  const denials = events.filter(({ action }) => action === 'network.deny');
  const listed = [other.http, other.tls].map((destination) => ({
    destination,
    reason: 'not-listed',
    count: 1,
  }));
  expect(denials).toMatchObject([
    { outcome: 'refused', subject: { dir: 'app' }, details: { phase: 'plan', listed } },
  ]);
  const { stdout } = await server.cli('runs', 'log', denials[0].subject.run);
  expect(stdout.match(/^served .*/gm)).toEqual(served);
  expect(stdout).toContain(`Refused ${other.tls}: it is not in network.allow.`);
  expect(stdout).toMatch(/^CapEff:\s+0+$/m);
  expect(other.wasReached()).toBe(false);
});

it('keeps managed state and the audit working under `none` on remote workers', async () => {
  const other = await startSite();
  const cluster = new ScaledPlanlock(rig, {
    repos: reposWith('none', [{ run: `curl -s ${other.http}` }]),
  });
  onTestFinished(() => cluster.destroy());
  await cluster.start();
  const files = { 'app/main.tf': valueProject('one'), 'app/plan.sh': `curl -s ${other.http}` };

  const pull = await (await rig.createRepo()).openPull({ files });
  await planned(pull);

  expect(await approveAndApply(pull)).toContain('Apply complete!');
  const events = await cluster.auditEvents();
  const dirsOf = (wanted) =>
    events.filter(({ action }) => action === wanted).map(({ subject }) => subject.dir ?? 'hooks');
  expect(dirsOf('network.deny')).toEqual(expect.arrayContaining(['hooks', 'app']));
  expect(dirsOf('state.write')).not.toEqual([]);
  expect(other.wasReached()).toBe(false);
});
