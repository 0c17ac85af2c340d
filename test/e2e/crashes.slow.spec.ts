import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import {
  approveAndApply,
  ask,
  botSays,
  planned,
  replanned,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { audited, headlines, planHeadline } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const APPLIED = '## Applied 1 of 1 project';

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
  server = await new PlanlockProcess(rig).start();
});

afterEach(async () => {
  rig.api.clear();
  if (!(await fetch(`${server.url}/healthz`).catch(() => null))) await server.restart();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function openPull(files) {
  return (await rig.createRepo()).openPull({ files });
}

async function crash() {
  await server.stop('SIGKILL');
  await server.start();
}

/** Resolves once the server has heard the signal. `exitCode` comes when it has ended. */
async function terminate() {
  const from = server.log.length;
  const exitCode = server.stop('SIGTERM');
  await eventually(
    () => server.log.includes('Got SIGTERM', from),
    () => server.log,
  );
  return { exitCode };
}

describe('a server that is killed', () => {
  it('acts on the webhooks that it had only just answered', async () => {
    // The look at the forge on each start would cover up for a webhook that was not stored.
    rig.api.fail({ path: /\/pulls\?/, times: Infinity });
    const applies = await Latch.counter();
    const repo = await rig.createRepo();
    const killAfter = async (act) => {
      const firstRead = rig.api.stall({ path: new RegExp(`${repo.name}/issues/1/comments`) });
      const result = await act();
      await rig.webhooks.settled();
      await firstRead.reached;
      await crash();
      firstRead.release();
      return result;
    };

    const pull = await killAfter(() =>
      repo.openPull({ files: { 'app/main.tf': applies.inApply() } }),
    );
    await planned(pull);
    await pull.approve();
    await headlines(pull);
    await killAfter(() => pull.comment('atlantis apply'));

    await statusBecomes(pull, 'atlantis/apply', 'success');
    expect(await headlines(pull)).toEqual([planHeadline(await pull.head()), APPLIED]);
    expect(applies.arrivals).toBe(1);
  });

  it('plans again what it was planning, and applies that plan after another crash', async () => {
    const [plans, applies] = [await Latch.start(), await Latch.counter()];
    const pull = await openPull({ 'app/main.tf': plans.inPlan() + applies.inApply() });
    await plans.reached();

    await server.stop('SIGKILL');
    await plans.abandoned();
    plans.release();
    await server.start();
    expect(await planned(pull)).toContain('**Plan: 1 to add, 0 to change, 0 to destroy.**');
    await pull.approve();
    await crash();

    expect(await ask(pull, 'atlantis apply')).toContain('**Applied.**');
    expect(await headlines(pull)).toEqual([planHeadline(await pull.head()), APPLIED]);
    expect([plans.arrivals, applies.arrivals]).toEqual([2, 1]);
    expect(await audited(server, pull, /^(run\.lose|plan\.finish|apply\.finish)$/)).toEqual([
      'run.lose retried',
      'plan.finish changes',
      'apply.finish applied',
    ]);
  });

  it('does not repeat a comment that the forge took as it died', async () => {
    const post = rig.api.stall({ method: 'POST', body: /## Plan for/ });
    const pull = await openPull({ 'app/main.tf': valueProject('one') });
    await post.reached;

    await server.stop('SIGKILL');
    post.release();
    await botSays(pull, /^## Plan for/);
    await server.start();

    await statusBecomes(pull, 'atlantis/plan', 'success');
    expect(await headlines(pull)).toEqual([planHeadline(await pull.head())]);
  });

  it('carries on with the applies of a command that had not started', async () => {
    const [first, second] = [await Latch.start(), await Latch.counter()];
    const pull = await openPull({ 'a/main.tf': first.inApply(), 'b/main.tf': second.inApply() });
    await planned(pull);
    await pull.approve();
    await pull.comment('atlantis apply');
    await first.reached();
    // From here on, only the gate's second look asks who may write.
    const claim = rig.api.stall({ path: new RegExp(`${pull.repo.name}/assignees`) });
    first.release();
    await claim.reached;

    await crash();

    await statusBecomes(pull, 'atlantis/apply', 'success', /^2\/2 projects applied/);
    expect(await headlines(pull)).toEqual([
      planHeadline(await pull.head(), '2 projects'),
      '## Applied 2 of 2 projects',
    ]);
    expect([first.arrivals, second.arrivals]).toEqual([1, 1]);
  });

  it('applies nothing after an apply that was cut off, until someone resolves it', async () => {
    const applies = await Latch.start();
    const pull = await openPull({ 'app/main.tf': applies.inApply() });
    await planned(pull);
    await pull.approve();
    await pull.comment('atlantis apply');
    await applies.reached();

    await server.stop('SIGKILL');
    await applies.abandoned();
    applies.release();
    const workDir = join(server.dataDir, 'work');
    expect(readdirSync(workDir)).not.toEqual([]);
    await server.start();

    expect(readdirSync(workDir)).toEqual([]);
    const report = await botSays(pull, /Outcome unknown/);
    expect(report).toContain('The lock stays');
    expect(report).toContain('`atlantis resolve -d app`');
    await statusBecomes(pull, 'atlantis/apply', 'failure');
    await statusBecomes(pull, 'atlantis/apply: app/default', 'failure', /outcome unknown/);
    expect(await ask(pull, 'atlantis apply')).toContain('The plan is spent');

    const samePlan = await replanned(pull, () => pull.comment('atlantis plan'));
    expect(samePlan).toContain('**Plan: 1 to add, 0 to change, 0 to destroy.**');
    expect(samePlan).toContain('**Unresolved.**');
    expect(samePlan).not.toContain('carries over');
    expect(await ask(pull, 'atlantis apply')).toContain('**Not approved.**');
    const refusal = await approveAndApply(pull);
    expect(refusal).toContain('**Unresolved.**');
    expect(refusal).not.toContain('**Not approved.**');
    expect(applies.arrivals).toBe(1);

    await replanned(pull, () => pull.comment('atlantis resolve'));
    // The engine died holding the state's lock, so this also shows that it was freed.
    expect(await approveAndApply(pull)).toContain('**Applied.**');
    expect(applies.arrivals).toBe(2);
    const story = /^(lock\.|apply\.(start|finish)|run\.lose|project\.resolve)/;
    expect(await audited(server, pull, story)).toEqual([
      'lock.take ok',
      'apply.start ok',
      'run.lose unknown',
      'project.resolve ok',
      'apply.start ok',
      'apply.finish applied',
    ]);
  });

  it('blocks the next pull too, when the one that was cut off is closed meanwhile', async () => {
    const applies = await Latch.start();
    const pull = await openPull({ 'app/main.tf': applies.inApply() });
    await planned(pull);
    await pull.approve();
    await pull.comment('atlantis apply');
    await applies.reached();

    await server.stop('SIGKILL');
    await pull.close();
    const next = await pull.repo.openPull({ files: { 'app/main.tf': valueProject('next') } });
    await server.start();

    await botSays(pull, /Outcome unknown/);
    await botSays(pull, /Applied but not merged/);
    await statusBecomes(pull, 'atlantis/apply: app/default', 'failure', /outcome unknown/);
    await statusBecomes(next, 'atlantis/plan', 'success');
    expect(await approveAndApply(next)).toContain(
      `**Unresolved.** An apply from #${pull.number} has an unknown outcome.`,
    );
    await replanned(next, () => next.comment('atlantis resolve'));
    expect(await approveAndApply(next)).toContain('**Applied.**');
    expect(applies.arrivals).toBe(1);
  });
});

describe('a server that is asked to stop', () => {
  it('finishes and reports the running apply, and leaves new work for its next start', async () => {
    const [applies, laterPlans] = [await Latch.start(), await Latch.counter()];
    const pull = await openPull({ 'app/main.tf': applies.inApply() });
    await planned(pull);
    await pull.approve();
    await pull.comment('atlantis apply');
    await applies.reached();

    const { exitCode } = await terminate();
    const readiness = await fetch(`${server.url}/readyz?exclude=queue,store`);
    expect([readiness.status, (await readiness.json()).failed]).toEqual([503, ['stopping']]);
    const later = await pull.repo.openPull({
      files: { 'other/main.tf': valueProject('one', laterPlans.inPlan()) },
    });
    await statusBecomes(later, 'atlantis/plan', 'pending', /in progress/);
    applies.release();

    expect(await exitCode).toBe(0);
    expect((await pull.botComments()).at(-1)).toContain('**Applied.**');
    expect((await pull.statuses())['atlantis/apply'].state).toBe('success');
    expect(laterPlans.arrivals).toBe(0);
    await server.start();
    await planned(later);
    expect(await replanned(pull, () => pull.comment('atlantis plan'))).toContain('**No changes.**');
    expect(applies.arrivals).toBe(1);
  });

  it('gives up the running plan, and makes it after its next start', async () => {
    const plans = await Latch.start();
    const pull = await openPull({ 'app/main.tf': valueProject('one', plans.inPlan()) });
    await plans.reached();

    const { exitCode } = await terminate();
    plans.release();
    expect(await exitCode).toBe(0);
    expect(await pull.botComments()).toEqual([]);
    expect(readdirSync(join(server.dataDir, 'work'))).toEqual([]);
    await server.start();

    expect(await planned(pull)).toContain('**Plan: 1 to add, 0 to change, 0 to destroy.**');
    expect(await headlines(pull)).toEqual([planHeadline(await pull.head())]);
    expect(plans.arrivals).toBe(2);
  });
});
