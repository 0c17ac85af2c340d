import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ConsoleServer } from '../support/console/console-server.js';
import { ask, botSays, replanned, replyTo } from '../support/e2e/conversation.js';
import { auditOf } from '../support/e2e/gate.js';
import { MANAGED_STATE } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';

let rig;

beforeAll(async () => {
  rig = await startGiteaRig();
  await rig.createTeam('dev', ['bob']);
  await rig.createTeam('ops', ['carol']);
});

afterAll(() => rig?.stop());

async function start(options) {
  const site = await ConsoleServer.start(rig, options);
  onTestFinished(() => site.destroy());
  return site;
}

it("holds autoplans, comments and clicks to the allow-list, but not an admin's release", async () => {
  const site = await start({
    prefix: '/atlantis',
    flags: {
      'gitea-team-allowlist': 'Dev:plan, ops:apply, unseen:plan, unseen:cancel',
      'web-admins': 'carol',
    },
  });
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });

  await botSays(pull, /cannot see the team acme\/unseen/);
  await replanned(pull, () => pull.comment('atlantis plan', 'bob'));
  expect(await auditOf(site.server, pull, 'plan.request')).toMatchObject([
    { actor: 'alice', outcome: 'refused' },
    { actor: 'bob', outcome: 'ok' },
  ]);
  await replanned(pull, () => pull.push({ 'app/main.tf': valueProject('two') }, 'bob'));

  const notInOps = '`bob` is in none of the teams that may `apply`: `ops`';
  expect(await ask(pull, 'atlantis apply', 'bob')).toContain(notInOps);
  expect(await ask(pull, 'atlantis unlock', 'carol')).toContain('gives `unlock` to no team');
  const bob = await site.signIn('bob');
  const [{ id }] = (await bob.get('plans')).body.items;
  expect(await replyTo(pull, () => bob.post(`plans/${id}/apply`))).toContain(notInOps);
  expect(await auditOf(site.server, pull, 'apply.request')).toEqual([]);
  expect((await auditOf(site.server, pull, 'command')).at(-1)).toMatchObject({
    source: 'console',
    outcome: 'refused',
  });

  const admin = await site.withToken(await site.signIn('carol'), ['admin']);
  const asAdmin = async (method, path) => (await admin.send(method, `../../${path}`)).status;
  expect(await asAdmin('POST', 'apply/lock')).toBe(200);
  expect(await ask(pull, 'atlantis approve', 'carol')).toContain('approved');
  expect(await ask(pull, 'atlantis apply', 'carol')).toContain('The global apply lock was taken');
  expect(await asAdmin('DELETE', 'apply/unlock')).toBe(200);
  expect(await ask(pull, 'atlantis apply', 'carol')).toMatch(/^## Applied 1/);

  const release = `locks?id=${encodeURIComponent(`${repo.name}/app/default/`)}`;
  expect(await replyTo(pull, () => asAdmin('DELETE', release))).toContain('Locks were released');
  expect(await asAdmin('DELETE', release)).toBe(404);
  expect((await site.withApiSecret().get('../locks')).body).toEqual({ Locks: null });
  for (const [from, to] of [
    ['lock?id=x', 'locks'],
    ['jobs/a%2Fb', 'runs/a%2Fb'],
  ]) {
    const reply = await fetch(`${site.url}/${from}`, { redirect: 'manual' });
    expect(reply.headers.get('location')).toBe(`/atlantis/${to}`);
  }
});

it("asks the operator's command about the user, and then about each project", async () => {
  const dir = scratchDir();
  const script = `echo "$*|$USER_NAME|$PULL_NUM|$REPO_REL_PATH" >> ${dir}/asked
    [ "$USER_NAME" = bob ] && [ "$REPO_REL_PATH" != prod ] && echo PASS || echo no`;
  writeFileSync(join(dir, 'authz'), script);
  const site = await start({
    repos: `${MANAGED_STATE}    pre_workflow_hooks: [{ run: 'true' }]\nteam_authz: { command: sh, args: [${dir}/authz, own] }`,
    flags: { 'disable-global-apply-lock': 'true', 'web-admins': 'carol' },
  });
  const repo = await rig.createRepo({
    'prod/main.tf': valueProject('old'),
    'atlantis.yaml': 'version: 3\nprojects: [{ dir: app }, { dir: prod }]',
  });
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });

  await botSays(pull, /does not let `alice` `plan`/);
  expect((await site.withApiSecret().get('runs')).body.items).toEqual([]);
  for (const selector of ['prod', '"*"'])
    expect(await ask(pull, `atlantis plan -d ${selector}`, 'bob')).toContain(
      '`plan` `prod/default`.',
    );
  await replanned(pull, () => pull.comment('atlantis plan', 'bob'));
  expect(readFileSync(join(dir, 'asked'), 'utf8').split('\n')).toEqual(
    expect.arrayContaining([
      `own plan ${repo.name} acme/dev|bob||`,
      `own plan ${repo.name} acme/dev|bob|${pull.number}|app`,
    ]),
  );

  const asked = { Repository: repo.name, Type: 'Gitea', PR: pull.number, Ref: pull.branch };
  const Paths = [{ Directory: 'app' }, { Directory: 'prod' }];
  const viaApi = await site.withApiSecret().post('../plan', { ...asked, Paths });
  expect(viaApi.body.ProjectResults).toMatchObject([
    { RepoRelDir: 'app', Failure: '' },
    { RepoRelDir: 'prod', Failure: '' },
  ]);

  const admin = await site.signIn('carol');
  expect((await admin.post('../../apply/lock')).status).toBe(403);
  expect((await admin.put('freeze', { frozen: true, reason: 'No' })).status).toBe(403);
  expect((await admin.delete('../../apply/unlock')).status).toBe(200);
});
