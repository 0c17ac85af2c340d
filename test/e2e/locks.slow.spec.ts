import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  ask,
  botSays,
  planned,
  replanned,
  replyTo,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { applied, auditOf, refusal, SIDE_BY_SIDE, starting } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const BROKEN = 'resource "terraform_data" "value" {\n  input = var.missing\n}\n';

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
  const rules = [{ dir: 'reviewed', approvals: { count: 1 } }];
  const repos = [{ id: '/.*/', managed_state: true, apply_requirements: [], rules }];
  server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

const changing = (...dirs) =>
  Object.fromEntries(dirs.map((dir) => [`${dir}/main.tf`, valueProject(dir)]));

async function open(repo, ...dirs) {
  const pull = await repo.openPull({ files: changing(...dirs) });
  await planned(pull);
  return pull;
}

/** The number of the pull that has locked each directory, as the audit log tells it. */
async function holdings(repo) {
  const holders = new Map();
  for (const { action, subject, details } of await server.auditEvents(repo.id)) {
    for (const [, dir] of details?.locks ?? []) {
      if (action === 'lock.release') holders.delete(dir);
      if (action !== 'lock.take') continue;
      expect(holders.get(dir)).toBeUndefined();
      holders.set(dir, subject.pull);
    }
  }
  return Object.fromEntries(holders);
}

function waits(pull, holder, place) {
  const description = new RegExp(
    `^Waiting for a lock held by #${holder.number}; number ${place} in line`,
  );
  return statusBecomes(pull, 'atlantis/plan', 'pending', description);
}

async function getsItsLocks(pull, act) {
  const plan = await replanned(pull, act);
  expect(plan).toMatch(/^## Plan for.*\n\nPlanned again because its locks are now free/);
  await statusBecomes(pull, 'atlantis/plan', 'success');
  return plan;
}

describe.concurrent('locks', SIDE_BY_SIDE, () => {
  it('are taken all or none, and go to the earliest pull that can have all it needs', async () => {
    const repo = await rig.createRepo();
    const first = await open(repo, 'a');
    const both = await open(repo, 'a', 'b');
    expect(await planned(both)).toMatch(/^## Preview for 2 projects/);
    expect(await holdings(repo)).toEqual({ a: first.number });

    const onlyB = await open(repo, 'b');
    const onlyA = await open(repo, 'a');
    expect(await planned(onlyA)).toContain('This pull is number 2 in line.');
    await waits(both, first, 1);
    await waits(onlyA, first, 2);

    await getsItsLocks(onlyA, () => first.close());
    expect(await holdings(repo)).toEqual({ a: onlyA.number, b: onlyB.number });

    await replyTo(onlyA, () => onlyA.close());
    await waits(both, onlyB, 1);
    await getsItsLocks(both, () => onlyB.comment('atlantis unlock'));
    expect(await holdings(repo)).toEqual({ a: both.number, b: both.number });
    await applied(both);
  });

  it('keep their queue in order across pushes, and move it up when a pull leaves', async () => {
    const repo = await rig.createRepo();
    const holder = await open(repo, 'a');
    const second = await open(repo, 'a');
    const third = await open(repo, 'a');
    const fourth = await open(repo, 'a');
    await waits(fourth, holder, 3);

    await replanned(holder, () => holder.amend());
    expect(await replanned(third, () => third.amend())).toContain('number 2 in line');
    await second.close();
    await waits(third, holder, 1);
    await waits(fourth, holder, 2);

    await getsItsLocks(third, () => holder.close());
    await waits(fourth, third, 1);
  });

  it('keep a preview from being applied, but its approval serves the real plan', async () => {
    const repo = await rig.createRepo();
    const holder = await open(repo, 'reviewed');
    const waiter = await open(repo, 'reviewed');
    await waiter.approve();

    expect(await refusal(waiter)).toEqual([
      starting(`**Not ready.** #${holder.number} holds the project's lock.`),
      starting('**Not ready.** This plan is a preview'),
    ]);

    expect(await getsItsLocks(waiter, () => holder.close())).toContain(
      'the approval by `bob` carries over',
    );
    await applied(waiter);
  });

  it('outlast an apply, and say loudly when they are given up without a merge', async () => {
    const repo = await rig.createRepo();
    const holder = await open(repo, 'a');
    const waiter = await repo.openPull({
      files: { 'a/other.tf': 'resource "terraform_data" "other" {}\n' },
    });
    await planned(waiter);
    const loud =
      /^## :warning: Applied but not merged\n\nThis pull was applied, in whole or in part, to `a`/;

    await applied(holder);
    expect(await refusal(waiter)).toContainEqual(
      starting('**Stale.** The state was written after this plan.'),
    );
    expect(await ask(holder, 'atlantis unlock', 'reader')).toContain('**Not allowed.**');
    expect(await holdings(repo)).toEqual({ a: holder.number });

    const plan = await getsItsLocks(waiter, () => holder.comment('atlantis unlock', 'bob'));
    await botSays(holder, loud);
    expect(plan).toContain('**Destroys** `terraform_data.value`');
    expect(await auditOf(server, holder, 'lock.release')).toMatchObject([{ actor: 'bob' }]);
    await statusBecomes(holder, 'atlantis/apply', 'pending');

    await applied(waiter);
    expect(await replyTo(waiter, () => waiter.close())).toMatch(loud);
    expect(await holdings(repo)).toEqual({});
  });

  it('are given up by a holder that has to wait for more, unless it has applied under them', async () => {
    const repo = await rig.createRepo();
    const holder = await open(repo, 'a', 'b');
    const other = await open(repo, 'c');
    await applied(holder, '-d a');

    expect(await replanned(holder, () => holder.push(changing('c')))).toMatch(
      /^## Preview for 3 projects/,
    );
    expect(await holdings(repo)).toEqual({ a: holder.number, c: other.number });

    await getsItsLocks(holder, () => other.close());
    await applied(holder);
    await statusBecomes(holder, 'atlantis/apply', 'success');
  });

  it('tell two pulls that wait for each other, and an unlock ends it', async () => {
    const repo = await rig.createRepo();
    const one = await open(repo, 'a');
    const two = await open(repo, 'b');
    await Promise.all([applied(one), applied(two)]);

    await replanned(one, () => one.push({ 'b/main.tf': valueProject('from one') }));
    await replanned(two, () => two.push({ 'a/main.tf': valueProject('from two') }));
    for (const [pull, other] of [
      [one, two],
      [two, one],
    ]) {
      await botSays(
        pull,
        new RegExp(`This pull and #${other.number} are waiting for each other's locks`),
      );
      await statusBecomes(pull, 'atlantis/plan', 'pending', /wait for each other's locks/);
    }

    await getsItsLocks(one, () => two.comment('atlantis unlock'));
    expect(await holdings(repo)).toEqual({ a: one.number, b: one.number });
    await applied(one);
  });

  it('lapse when a plan fails or a project leaves the pull', async () => {
    const repo = await rig.createRepo();
    const holder = await open(repo, 'a', 'b');
    const forA = await open(repo, 'a');
    const forB = await open(repo, 'b');

    await getsItsLocks(forB, () => holder.push({ b: null }));
    expect(await holdings(repo)).toEqual({ a: holder.number, b: forB.number });

    await getsItsLocks(forA, () => holder.push({ 'a/main.tf': BROKEN }));
    await statusBecomes(holder, 'atlantis/plan', 'failure');
    await applied(forA);

    await replanned(forA, () => forA.push({ 'a/main.tf': BROKEN }));
    expect(await holdings(repo)).toEqual({ a: forA.number, b: forB.number });
  });
});
