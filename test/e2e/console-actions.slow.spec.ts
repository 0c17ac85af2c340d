import { afterAll, beforeAll, expect, it } from 'vitest';
import { ConsoleServer } from '../support/console/console-server.js';
import { botSays, planned, replanned, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { refusal, refusalAtClaim } from '../support/e2e/gate.js';
import { Latch } from '../support/e2e/latch.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

let rig, site, alice, bob, admin;

beforeAll(async () => {
  rig = await startGiteaRig();
  site = await ConsoleServer.start(rig, { flags: { 'web-admins': 'reader' } });
  [alice, bob, admin] = await Promise.all(
    ['alice', 'bob', 'reader'].map((user) => site.signIn(user)),
  );
});

afterAll(async () => {
  await site?.destroy();
  await rig?.stop();
});

const pullPath = (pull) =>
  `pulls/${Buffer.from(`${pull.repo.id}#${pull.number}`).toString('base64url')}`;

async function plansOf(pull) {
  return (await bob.get(pullPath(pull))).body.projects.map(({ plan }) => plan);
}

async function openPlanned(files, repo?) {
  const pull = await (repo ?? (await rig.createRepo())).openPull({ files });
  const comment = await planned(pull);
  return { pull, comment, plan: (await plansOf(pull))[0] };
}

async function answered(caller, { id }) {
  return eventually(
    async () =>
      [(await caller.get(`actions/${id}`)).body].find(({ status }) => status !== 'pending'),
    () => `Action ${id} stayed pending.`,
  );
}

async function act(caller, path, body?) {
  const reply = await caller.post(path, body);
  expect(reply.status, reply.text).toBe(200);
  return answered(caller, reply.body);
}

async function inbox(caller, section, { repo }) {
  const { items } = (await caller.get(`inbox?section=${section}`)).body;
  return items.filter(({ pull }) => pull.repo === repo.id).map(({ kind }) => kind);
}

async function blocked(caller, plan) {
  const { checks } = (await caller.get(`plans/${plan.id}/gate`)).body;
  return checks.flatMap(({ blockers }) => blockers.map(({ kind }) => kind));
}

it('takes a plan from the inbox through approval and apply, and says so on the pull', async () => {
  const { pull, plan, comment } = await openPlanned({ 'app/main.tf': valueProject('one') });
  expect(comment).toContain(`[Open in the console](${site.url}/plans/${plan.id})`);
  const path = `/repos/${pull.repo.name}/statuses/${await pull.head()}`;
  expect((await rig.driver.admin.call('GET', path)).map((status) => status.target_url)).toEqual(
    expect.arrayContaining([`${site.url}/plans/${plan.id}`, `${site.url}/${pullPath(pull)}`]),
  );
  expect(await inbox(bob, 'waiting', pull)).toEqual(['to-approve']);
  expect(await inbox(alice, 'waiting', pull)).toEqual([]);
  expect(await blocked(alice, plan)).toEqual(['not-approved']);

  expect(await act(alice, `plans/${plan.id}/approve`)).toMatchObject({
    status: 'refused',
    messages: [expect.stringContaining('the author')],
  });
  expect(await act(alice, `plans/${plan.id}/apply`)).toMatchObject({
    status: 'refused',
    messages: [expect.stringContaining('Not approved')],
    runId: null,
  });
  expect((await admin.post(`plans/${plan.id}/approve`)).status).toBe(403);
  expect((await act(bob, `plans/${plan.id}/approve`)).status).toBe('done');
  expect(await inbox(alice, 'waiting', pull)).toEqual(['to-apply']);
  expect((await alice.get(`plans/${plan.id}/gate`)).body).toMatchObject({
    mayApply: true,
    approvals: { approvers: ['bob'] },
  });

  const clicks = await Promise.all(
    [alice, bob].map((caller) => act(caller, `plans/${plan.id}/apply`)),
  );
  expect(await botSays(pull, /^## Applied 1 of 1/)).toMatch(/Asked for by `\w+` in the console/);
  expect(clicks.map(({ status }) => status).toSorted()).toEqual(['done', 'refused']);
  await botSays(pull, /Approval by `bob`[^]*in the console/);
  const { lastApply, lockedBy } = (await bob.get(`projects/${plan.projectId}`)).body;
  expect(lastApply).toMatchObject({ planId: plan.id, outcome: 'applied' });
  expect(lockedBy).toMatchObject({ number: pull.number, title: 'A change' });
  const history = (await bob.get(`runs?project=${plan.projectId}&limit=1`)).body;
  expect(history.items).toMatchObject([{ id: lastApply.runId, phase: 'apply' }]);
  const older = (await bob.get(`runs?project=${plan.projectId}&limit=1&cursor=${history.next}`))
    .body;
  expect(older).toMatchObject({ items: [{ phase: 'plan' }], next: null });

  const commands = (await site.server.auditEvents(pull.repo.id)).filter(
    ({ action }) => action === 'command',
  );
  expect(commands[0]).toMatchObject({
    actor: 'alice',
    source: 'console',
    outcome: 'refused',
    subject: { dir: 'app', plan: plan.id },
  });

  await pull.close();
  await botSays(pull, /Applied but not merged/);
  expect(await inbox(bob, 'attention', pull)).toEqual(['applied-not-merged']);
});

it('refuses a click on a plan that a push has replaced, even before its webhook arrives', async () => {
  const { pull, plan } = await openPlanned({ 'app/main.tf': valueProject('one') });
  await act(bob, `plans/${plan.id}/approve`);
  rig.webhooks.hold();
  await replanned(pull, async () => {
    await pull.push({ 'app/main.tf': valueProject('two', 'resource "terraform_data" "more" {}') });
    for (const verb of ['apply', 'approve', 'replan', 'discard', 'cancel']) {
      expect((await act(bob, `plans/${plan.id}/${verb}`)).messages).toEqual([
        expect.stringContaining('no longer the latest plan'),
      ]);
    }
    await rig.webhooks.release();
  });

  const [next] = await plansOf(pull);
  expect((await bob.get(`plans/${plan.id}`)).body).toMatchObject({
    voidedBy: 'replaced',
    currentPlanId: next.id,
  });
  expect(await blocked(bob, next)).toEqual(['not-approved']);
  expect((await bob.get(`plans/${next.id}/comparison`)).body).toMatchObject({
    previous: { id: plan.id },
    sameFingerprint: false,
    items: [
      { address: 'terraform_data.more', before: null, after: 'create' },
      { address: 'terraform_data.value', before: 'create', after: 'create' },
    ],
  });
  expect((await bob.get(`plans/${next.id}/resources?search=TWO`)).body.items).toMatchObject([
    { address: 'terraform_data.value' },
  ]);
});

it('acts on one project, though another shares its directory', async () => {
  const config = 'version: 3\nprojects:\n  - dir: app\n  - { dir: app, name: twin }\n';
  const repo = await rig.createRepo({ 'atlantis.yaml': config });
  const { pull, plan } = await openPlanned({ 'app/main.tf': valueProject('one') }, repo);

  await act(alice, `plans/${plan.id}/discard`);
  expect((await plansOf(pull)).map(({ voidedBy }) => voidedBy)).toEqual(['unlocked', null]);

  const [, twin] = await plansOf(pull);
  const again = await act(alice, `plans/${plan.id}/replan`);
  expect((await plansOf(pull)).map(({ id }) => id)).toEqual([again.planId, twin.id]);
  await botSays(pull, /^## Plan for 1 project[^]*Asked for by `alice` in the console/);
});

it('starts no apply while frozen, not even one that was already queued', async () => {
  const { pull, plan } = await openPlanned({ 'app/main.tf': valueProject('one') });
  await pull.approve();
  expect((await admin.put('freeze', { frozen: true, reason: ' ' })).status).toBe(400);
  const frozen = [expect.stringContaining('`reader` has frozen all applies: `Year end`')];

  const freeze = () => admin.put('freeze', { frozen: true, reason: 'Year end' });
  expect(await refusalAtClaim(rig, site.server, pull, freeze)).toEqual(frozen);
  expect(await refusal(pull)).toEqual(frozen);
  expect((await act(bob, `plans/${plan.id}/apply`)).messages).toEqual(frozen);

  await admin.put('freeze', { frozen: false, reason: 'New year' });
  await act(bob, `plans/${plan.id}/apply`);
  await statusBecomes(pull, 'atlantis/apply', 'success');
  expect(
    (await site.server.auditEvents()).filter(({ action }) => action.startsWith('freeze')),
  ).toMatchObject([
    { action: 'freeze.set', actor: 'reader', details: { reason: 'Year end' } },
    { action: 'freeze.lift', details: { reason: 'New year' } },
  ]);
});

it('lets an admin reorder a queue and take a lock, but never from under an apply', async () => {
  const latch = await Latch.start();
  const { pull, plan } = await openPlanned({ 'app/main.tf': latch.inApply() });
  const second = (await openPlanned({ 'app/b.tf': valueProject('b') }, pull.repo)).pull;
  const third = (await openPlanned({ 'app/c.tf': valueProject('c') }, pull.repo)).pull;
  const lock = `locks/${plan.projectId}`;

  const { queue } = (await admin.post(`${lock}/promote`, { pull: third.number, reason: 'Urgent' }))
    .body;
  expect(queue.map(({ number }) => number)).toEqual([third.number, second.number]);
  await statusBecomes(second, 'atlantis/plan', 'pending', /number 2 in line/);
  expect((await admin.post(`${lock}/release`, { holder: second.number, reason: 'x' })).status).toBe(
    409,
  );

  await act(bob, `plans/${plan.id}/approve`);
  await act(bob, `plans/${plan.id}/apply`);
  await latch.reached();
  expect(await inbox(bob, 'running', pull)).toEqual(['applying']);
  const release = (await admin.post(`${lock}/release`, { holder: pull.number, reason: 'Stuck' }))
    .body;
  expect(release.status).toBe('pending');

  await act(bob, `plans/${plan.id}/cancel`);
  expect((await answered(admin, release)).status).toBe('done');
  await botSays(pull, /Apply was cancelled/);
  await botSays(pull, /Applied but not merged[^]*`reader` in the console: `Stuck`/);
  await statusBecomes(third, 'atlantis/plan', 'success');
});

it('keeps people signed in over a crash, and lets them resolve the apply that it cut off', async () => {
  const latch = await Latch.start();
  const { pull, plan } = await openPlanned({ 'app/main.tf': latch.inApply() });
  await act(bob, `plans/${plan.id}/approve`);
  await act(bob, `plans/${plan.id}/apply`);
  await latch.reached();
  await site.server.stop('SIGKILL');
  await site.server.start();
  await botSays(pull, /Outcome unknown/);
  await statusBecomes(pull, 'atlantis/apply', 'failure');
  expect(await inbox(bob, 'attention', pull)).toEqual(['outcome-unknown']);

  await replanned(pull, () => act(bob, `plans/${plan.id}/resolve`, { reason: 'Nothing was made' }));

  await botSays(pull, /\*\*Resolved\.\*\*[^]*`Nothing was made`/);
  expect(await inbox(bob, 'attention', pull)).toEqual([]);
  expect(await blocked(bob, (await plansOf(pull))[0])).toEqual(['not-approved']);
});
