import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { BrowserRig } from '../support/browser/browser-rig.js';
import { button, confirmWithReason, region } from '../support/browser/controls.js';
import { expectText, expectUsable } from '../support/browser/expectations.js';
import { ask, planned, replanned, replyTo, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { applied, backendRule, refusal, starting } from '../support/e2e/gate.js';
import { Latch } from '../support/e2e/latch.js';
import { valueProject } from '../support/e2e/terraform.js';
import { StateBackend } from '../support/state-backend.js';

const [MARKED, UNMARKED] = ['marked-plum-harbour', 'unmarked-pear-quay'];
const SECRETS = `resource "terraform_data" "secrets" {
  input            = sensitive("${MARKED}")
  triggers_replace = "${UNMARKED}"
}
`;
const ACCEPT = 'atlantis approve --accept state-moved';

const rig = new BrowserRig();
let backend, admin, bob, readingAdmin;

beforeAll(async () => {
  backend = await StateBackend.start();
  const rules = [backendRule(backend)];
  const repos = JSON.stringify({ repos: [{ id: '/.*/', managed_state: true, rules }] });
  await rig.start({ repos, flags: { 'web-admins': 'carol,reader' } });
  [admin, bob, readingAdmin] = await Promise.all(
    ['carol', 'bob', 'reader'].map((user) => rig.planlock.signIn(user)),
  );
});

afterAll(() => Promise.all([rig.stop(), backend?.close()]));

const projectPath = (repo, dir) =>
  `projects/${Buffer.from(JSON.stringify([repo.id, dir, 'default'])).toString('base64url')}`;
const statePath = (repo, dir = 'app') => `${projectPath(repo, dir)}/state`;
const versionsOf = async (repo, dir?) =>
  (await bob.get(`${statePath(repo, dir)}/versions`)).body.items;

function moveIn(caller, repo, file, expectedVersion) {
  const query = new URLSearchParams({ expectedVersion, reason: 'leaving the bucket' });
  return caller.post(`${statePath(repo)}/versions?${query}`, file);
}

async function download(repo, version) {
  const reply = await admin.post(`${statePath(repo)}/versions/${version}/download`, {
    reason: 'look',
  });
  expect(reply.status, reply.text).toBe(200);
  return JSON.parse(reply.text);
}

async function eventsOf(repo, action) {
  return (await rig.planlock.server.auditEvents(repo.id)).filter((one) => one.action === action);
}

async function approvedAndApplied(pull, approval = 'atlantis approve') {
  await ask(pull, approval, 'bob');
  return applied(pull);
}

async function repoWith(files, engine = 'opentofu') {
  const config = { version: 3, projects: [{ dir: 'app', terraform_distribution: engine }] };
  const repo = await rig.forge.createRepo(
    engine === 'opentofu' ? undefined : { 'atlantis.yaml': JSON.stringify(config) },
  );
  const pull = await repo.openPull({ files });
  await planned(pull);
  await approvedAndApplied(pull);
  return { repo, pull };
}

it.each(['opentofu', 'terraform'])(
  'moves a state of %s in and out again unchanged',
  async (engine) => {
    const code = (more = '') => ({ 'app/main.tf': valueProject('one', SECRETS + more) });
    const { repo, pull } = await repoWith(code(backend.block(`${engine}-before`)), engine);
    const original = backend.state(`${engine}-before`);
    expect((await moveIn(admin, repo, original, 0)).body.message).toContain('does not use managed');

    expect(await replanned(pull, () => pull.push(code()))).toContain('2 to add');
    const other = await moveIn(admin, repo, { ...original, lineage: 'another' }, 0);
    expect(other.body.message).toContain('It is another state');
    const afterIn = await replanned(pull, async () => {
      expect((await moveIn(admin, repo, original, 0)).body).toMatchObject({ version: 1 });
    });
    expect(afterIn).toContain('No changes');
    expect(await download(repo, 1)).toEqual(original);

    const addBackend = () => pull.push(code(backend.block(`${engine}-after`)));
    const offer = await replyTo(pull, addBackend, /^## State push for/);
    expect(offer).toContain('push to the backend version 1 of the managed state');
    expect(offer).not.toMatch(new RegExp(`${MARKED}|${UNMARKED}`));
    await ask(pull, 'atlantis approve', 'bob');
    expect(await refusal(pull)).toEqual([starting('**State would be lost.**')]);
    expect(backend.state(`${engine}-after`)).toBeNull();
    await ask(pull, ACCEPT, 'bob');
    expect(await replanned(pull, () => applied(pull))).toContain('No changes');
    expect(backend.state(`${engine}-after`)).toEqual({ ...original, serial: original.serial + 1 });
    await statusBecomes(pull, 'atlantis/apply', 'success');
    expect((await bob.get(statePath(repo))).body).toMatchObject({
      managed: false,
      current: { version: 1 },
    });
  },
);

it('restores a version, refuses what is unsafe, and shows no secret', async () => {
  const code = (value, more = '') => ({ 'app/main.tf': valueProject(value, SECRETS + more) });
  const { repo, pull } = await repoWith(code('one'));
  const [first] = await versionsOf(repo);
  expect(first).toMatchObject({
    source: 'apply',
    actor: 'alice',
    resources: 2,
    pull: { number: pull.number },
  });
  const restore = (caller, expectedVersion) =>
    caller.post(`${statePath(repo)}/versions/${first.version}/restore`, {
      expectedVersion,
      reason: 'undo',
    });

  const latch = await Latch.start();
  await replanned(pull, () => pull.push(code('two', latch.inApply())));
  await ask(pull, 'atlantis approve', 'bob');
  const applying = applied(pull);
  await latch.reached();
  expect((await restore(admin, first.version)).body.message).toMatch(
    /is running.*holds the state's lock/,
  );
  latch.release();
  await applying;
  expect(await replanned(pull, () => pull.comment('atlantis plan'))).toContain('No changes');

  const [{ version, serial }] = await versionsOf(repo);
  for (const caller of [bob, readingAdmin, rig.planlock.withApiSecret()]) {
    const replies = [
      await restore(caller, version),
      await moveIn(caller, repo, { ...(await download(repo, version)), serial: 99 }, version),
      await caller.post(`${statePath(repo)}/versions/1/download`, { reason: 'look' }),
    ];
    expect(replies.map(({ status }) => status)).toEqual([403, 403, 403]);
  }
  const old = await download(repo, first.version);
  expect(await moveIn(admin, repo, old, version)).toMatchObject({
    status: 409,
    body: { message: starting('It is older') },
  });
  expect((await moveIn(admin, repo, { format_version: '1.0' }, version)).status).toBe(400);
  await admin.put('freeze', { frozen: true, reason: 'release' });
  const frozen = await restore(admin, first.version);
  await admin.put('freeze', { frozen: false, reason: 'released' });
  expect(frozen.body.message).toMatch(/frozen by carol.*The current version is/);

  const browsed = await bob.get(`${statePath(repo)}/versions/${version}/resources`);
  expect(browsed.body.items.map(({ address }) => address)).toContain('terraform_data.secrets');
  for (const secret of [MARKED, UNMARKED]) {
    expect(JSON.stringify(old)).toContain(secret);
    expect(browsed.text).not.toContain(secret);
  }
  expect((await (await rig.planlock.signIn('outsider')).get(statePath(repo))).status).toBe(404);

  const page = await rig.visit('carol', `/${projectPath(repo, 'app')}`);
  const plan = await replanned(pull, async () => {
    await button(page, `Restore version ${first.version}`).click();
    await confirmWithReason(page, 'Restore', 'undo');
  });
  expect(plan).toContain('because the state was written');
  expect(plan).toContain('1 to add, 1 to change');
  expect(await download(repo, version + 1)).toEqual({ ...old, serial: serial + 1 });
  expect(
    (await eventsOf(repo, 'state.restore')).map(({ actor, outcome }) => `${actor} ${outcome}`),
  ).toEqual(['carol refused', 'reader refused', 'carol refused', 'carol ok']);

  await expectText(region(page, 'State versions'), `Restored from version ${first.version}`);
  const saving = page.waitForEvent('download');
  await button(page, `Download version ${version}`).click();
  await confirmWithReason(page, 'Download', 'to redo');
  const saved = JSON.parse(await readFile(await (await saving).path(), 'utf8'));
  const redone = await replanned(pull, async () => {
    await button(page, 'Move in from a file').click();
    const buffer = Buffer.from(JSON.stringify({ ...saved, serial: serial + 2 }));
    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'a.tfstate', mimeType: 'text/plain', buffer });
    await confirmWithReason(page, 'Move in', 'redo');
  });
  expect(redone).toContain('No changes');
  await button(
    region(page, `Resources in version ${version + 2}`),
    /terraform_data\.secrets/,
  ).click();
  await expectText(region(page, `Resources in version ${version + 2}`), 'sensitive value');
  await expectUsable(page);
  expect(await eventsOf(repo, 'state.download')).toContainEqual(
    expect.objectContaining({
      actor: 'carol',
      details: expect.objectContaining({ reason: 'to redo' }),
    }),
  );
});

it.each(['opentofu', 'terraform'])(
  'follows a renamed directory with %s, once an approver accepts that',
  async (engine) => {
    const declaring = (...dirs) =>
      JSON.stringify({
        version: 3,
        projects: dirs.map((dir) => ({ dir, terraform_distribution: engine })),
      });
    const code = valueProject('one');
    const { repo, pull: first } = await repoWith({ 'app/main.tf': code }, engine);
    await first.merge();
    const before = (await versionsOf(repo)).map(({ version, serial, lineage }) => ({
      version,
      serial,
      lineage,
    }));
    const pull = await repo.openPull({
      files: { app: null, 'shop/main.tf': code, 'atlantis.yaml': declaring('shop') },
    });
    const plan = await planned(pull);
    expect(plan).toContain('Moved to `shop`, which uses the same state.');
    expect(plan).toContain('No changes');
    await ask(pull, 'atlantis approve', 'bob');
    expect(await refusal(pull)).toEqual([starting('**Directory renamed.**')]);
    await statusBecomes(pull, 'atlantis/apply', 'pending');

    await replyTo(pull, () => pull.close());
    expect(await versionsOf(repo)).toMatchObject(before);
    expect(await versionsOf(repo, 'shop')).toEqual([]);

    await replanned(pull, () => pull.reopen());
    await approvedAndApplied(pull, ACCEPT);
    await statusBecomes(pull, 'atlantis/apply', 'success');
    expect(await versionsOf(repo, 'shop')).toEqual(await versionsOf(repo));
    await pull.merge();
    await eventually(
      async () => (await versionsOf(repo)).length === 0,
      () => 'The old name was kept.',
    );

    const next = await repo.openPull({
      files: {
        'shop/main.tf': valueProject('two'),
        'app/main.tf': code,
        'atlantis.yaml': declaring('app', 'shop'),
      },
    });
    const both = await planned(next);
    expect(both).toMatch(/### `app`[^#]*1 to add, 0 to change/);
    expect(both).toMatch(/### `shop`[^#]*0 to add, 1 to change/);
    await approvedAndApplied(next);
    expect((await versionsOf(repo, 'shop'))[0].lineage).toBe(before[0].lineage);
  },
);
