import { afterAll, beforeAll, describe, expect, it } from 'vitest';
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
import { audited, headlines, planHeadline } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const APPLIED = '## Applied 1 of 1 project';
const NOT_MERGED = '## :warning: Applied but not merged';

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

async function openPull(files, base?) {
  return (await rig.createRepo(base)).openPull({ files });
}

/** A pull whose apply of `app` is held half-way. */
async function applyingPull(moreFiles = {}) {
  const applies = await Latch.start();
  const pull = await openPull({ 'app/main.tf': applies.inApply(), ...moreFiles });
  await planned(pull);
  await pull.approve();
  await pull.comment('atlantis apply');
  await applies.reached();
  return { pull, applies };
}

async function queueBehind(holder) {
  const files = { 'app/other.tf': valueProject('other') };
  const waiter = await holder.repo.openPull({ files, author: 'carol' });
  expect(await planned(waiter)).toContain(`**Waiting for locks held by #${holder.number}.**`);
  return waiter;
}

/** In the order in which they happened, over all the pulls of a repository. */
async function handOver({ repo }) {
  return (await server.auditEvents(repo.id))
    .filter(({ action }) => /^(apply\.finish|lock\.(take|release))$/.test(action))
    .map(({ action, subject }) => `${action} #${subject.pull}`);
}

describe.concurrent('while a plan runs', () => {
  it('stops it for a newer push, and gives one result, for the last head', async () => {
    const slow = await Latch.start();
    const pull = await openPull({ 'app/main.tf': valueProject('first', slow.inPlan()) });
    await slow.reached();

    const last = await pull.push({ 'app/main.tf': valueProject('last') });

    expect(await planned(pull)).toContain('"last"');
    await slow.abandoned();
    expect(await headlines(pull)).toEqual([planHeadline(last)]);
    expect(await audited(server, pull, /^plan\.(finish|publish)$/)).toHaveLength(2);
    expect(slow.arrivals).toBe(1);
  });

  it('stops it on `cancel`, frees its lock, and plans again only when asked', async () => {
    const slow = await Latch.start();
    const pull = await openPull({ 'app/main.tf': valueProject('one', slow.inPlan()) });
    await slow.reached();

    expect(await ask(pull, 'atlantis cancel')).toContain('Planning was stopped for `app`');

    await slow.abandoned();
    await statusBecomes(pull, 'atlantis/plan: app/default', 'pending', /^Plan cancelled/);
    expect(await headlines(pull)).toEqual(['### Cancelled']);
    expect(await handOver(pull)).toEqual(['lock.take #1', 'lock.release #1']);
    slow.release();
    expect(await replanned(pull, () => pull.comment('atlantis plan'))).toContain('1 to add');
    expect(slow.arrivals).toBe(2);
  });
});

describe.concurrent('while an apply runs', () => {
  it('lets it finish under a rebase, and then plans the new head', async () => {
    const { pull, applies } = await applyingPull();
    const appliedHead = await pull.head();
    await pull.repo.push('main', { 'NOTES.md': 'The base moves on.\n' });

    const rebased = await pull.rebase('carol');
    expect(await headlines(pull)).toEqual([planHeadline(appliedHead)]);
    expect(await audited(server, pull, /^(pull\.push|plan\.void)$/)).toEqual([]);

    expect(await replanned(pull, async () => applies.release())).toContain('**No changes.**');
    await statusBecomes(pull, 'atlantis/apply', 'success', /up to date/);
    expect(await headlines(pull)).toEqual([
      planHeadline(appliedHead),
      APPLIED,
      planHeadline(rebased),
    ]);
    expect(await audited(server, pull, /^(apply\.finish|pull\.push)$/)).toEqual([
      'apply.finish applied',
      'pull.push pushed',
    ]);
    expect(applies.arrivals).toBe(1);
  });

  it.each([
    { event: 'a close', act: (pull) => pull.close() },
    { event: 'an `unlock`', act: (pull) => pull.comment('atlantis unlock') },
  ])('lets it finish under $event, and only then hands the lock on', async ({ act }) => {
    const { pull, applies } = await applyingPull();
    const waiter = await queueBehind(pull);

    await act(pull);
    // Unlike `help`, this is answered ahead of a command that waits.
    const nothingToCancel = await ask(pull, 'atlantis cancel -d elsewhere');
    expect(nothingToCancel).toContain('**Nothing to cancel.**');
    expect(await handOver(pull)).toEqual(['lock.take #1']);

    // The applied resource is not in the waiter's code, so this shows that its plan came after.
    expect(await replanned(waiter, async () => applies.release())).toContain(
      '**Destroys** `terraform_data.latch`',
    );
    await botSays(pull, /Applied but not merged/);
    expect((await headlines(pull)).slice(2)).toEqual([APPLIED, NOT_MERGED]);
    expect(await handOver(pull)).toEqual([
      'lock.take #1',
      'apply.finish #1',
      'lock.release #1',
      'lock.take #2',
    ]);
    expect(JSON.stringify(await pull.statuses())).not.toContain('in progress');
    expect(applies.arrivals).toBe(1);
  });

  it('does not go on to the next project once the head has moved', async () => {
    const next = await Latch.counter();
    const { pull, applies } = await applyingPull({ 'next/main.tf': next.inApply() });

    await pull.push({ 'next/more.tf': valueProject('unreviewed') });
    await replanned(pull, async () => applies.release());

    const report = await botSays(pull, /^## Applied 1 of 2 projects/);
    // The claim and the push race for the gap between the two applies, and either must refuse.
    expect(report).toMatch(
      /### `next`\s+- .*Read the new plan once it is there, then apply that\./,
    );
    await statusBecomes(pull, 'atlantis/apply', 'pending', /^0\/2 projects applied \(1 up to/);
    expect([applies.arrivals, next.arrivals]).toEqual([1, 0]);
  });

  it('interrupts it on `cancel`, keeps what it had made, and starts no other', async () => {
    const [applies, next] = [await Latch.start(), await Latch.counter()];
    const afterValue = applies.inApply().replace('""', 'terraform_data.value.id');
    const pull = await openPull({
      'app/main.tf': valueProject('one', afterValue),
      'next/main.tf': next.inApply(),
    });
    await planned(pull);
    await pull.approve();
    await pull.comment('atlantis apply');
    await applies.reached();

    const reply = await ask(pull, 'atlantis cancel');

    expect(reply).toContain('The apply of `app` is being interrupted.');
    expect(reply).toContain('The apply of `next` had not started');
    expect(await botSays(pull, /Apply was cancelled/)).toContain(
      'It created `terraform_data.value`.',
    );
    await statusBecomes(pull, 'atlantis/apply', 'failure');
    expect(await ask(pull, 'atlantis apply -d app')).toContain('The plan is spent');
    const rest = await replanned(pull, () => pull.comment('atlantis plan -d app'));
    expect(rest).toContain('terraform_data.latch');
    expect(rest).not.toContain('terraform_data.value');
    expect([applies.arrivals, next.arrivals]).toEqual([1, 0]);
    expect(await ask(pull, 'atlantis apply -d next')).toContain('**Applied.**');
  });
});

describe.concurrent('between runs', () => {
  it('keeps the apply status from turning green until a revert is applied too', async () => {
    const original = { 'app/main.tf': valueProject('original') };
    const pull = await openPull({ 'app/main.tf': valueProject('changed') }, original);
    await planned(pull);
    await approveAndApply(pull);
    await statusBecomes(pull, 'atlantis/apply', 'success');
    const callsBefore = rig.api.calls.length;

    const revert = await replanned(pull, () => pull.push(original));

    expect(revert).toContain('"changed" -> "original"');
    expect(revert).toContain('Chosen because this pull has applied it before.');
    expect(await ask(pull, 'atlantis apply')).toContain('**Not approved.**');
    const head = await pull.head();
    const everSent = rig.api.calls
      .slice(callsBefore)
      .filter(({ path }) => path.endsWith(`/statuses/${head}`))
      .map(({ body }) => JSON.parse(body))
      .filter(({ context }) => context === 'atlantis/apply');
    expect(everSent.map(({ state }) => state)).toEqual(['pending']);
    expect(await approveAndApply(pull)).toContain('It updated `terraform_data.value`.');
    await statusBecomes(pull, 'atlantis/apply', 'success');
  });

  it('plans again only the projects whose inputs the base has changed', async () => {
    const [touched, untouched] = [await Latch.counter(), await Latch.counter()];
    const pull = await openPull({
      'touched/main.tf': valueProject('one', touched.inPlan()),
      'untouched/main.tf': valueProject('one', untouched.inPlan()),
    });
    await planned(pull);
    await pull.approve();

    await pull.repo.push('main', { 'NOTES.md': 'No input of any project.\n' });
    expect(await headlines(pull)).toHaveLength(1);
    const again = await replanned(pull, () =>
      pull.repo.push('main', { 'touched/more.tf': 'resource "terraform_data" "more" {}\n' }),
    );

    expect(again).toContain('Planned again because the base branch changed its inputs.');
    expect(again).toContain('**Plan: 2 to add, 0 to change, 0 to destroy.**');
    expect(again).not.toContain('`untouched`');
    expect([touched.arrivals, untouched.arrivals]).toEqual([2, 1]);
    expect(await ask(pull, 'atlantis apply')).toMatch(
      /### `touched`\s+- \*\*Not approved.*### `untouched`\s+\*\*Applied\./s,
    );
  });
});

describe('with --run-timeout', () => {
  it('ends a plan and an apply that would never finish, and says so', async () => {
    const [plans, applies] = [await Latch.start(), await Latch.start()];
    const applying = await openPull({ 'app/main.tf': applies.inApply() });
    await planned(applying);
    await applying.approve();
    // Not SIGTERM, which would wait for an apply that a failed test has left held.
    await server.stop('SIGKILL');
    await server.start({ flags: { 'run-timeout': '4s' } });

    const applyReport = replyTo(applying, () => applying.comment('atlantis apply'));
    const planning = await openPull({ 'app/main.tf': valueProject('one', plans.inPlan()) });

    expect(await applyReport).toContain('timed out');
    await statusBecomes(applying, 'atlantis/apply', 'failure');
    expect(await planned(planning)).toMatch(/\*\*Plan failed\.\*\*.*timed out/s);
    await statusBecomes(planning, 'atlantis/plan', 'failure');
    await Promise.all([plans.abandoned(), applies.abandoned()]);
    expect(await handOver(planning)).toEqual(['lock.take #1', 'lock.release #1']);
    expect(await handOver(applying)).toEqual(['lock.take #1', 'apply.finish #1']);
  });
});
