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
import { BOT, startGiteaRig } from '../support/forge/index.js';

const APPLIED = '## Applied 1 of 1 project';

let rig;
let server;
let oldPull;

beforeAll(async () => {
  rig = await startGiteaRig();
  oldPull = await openPull({ 'app/main.tf': valueProject('old') });
  await oldPull.comment('atlantis plan');
  await oldPull.approve();
  await oldPull.comment('atlantis apply');
  // Forges keep whole seconds.
  const second = new Date().getSeconds();
  await eventually(
    () => new Date().getSeconds() !== second,
    () => 'The clock stands still.',
  );
  server = await new PlanlockProcess(rig).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function openPull(files) {
  return (await rig.createRepo()).openPull({ files });
}

async function plannedPull(content) {
  const pull = await openPull({ 'app/main.tf': content });
  await planned(pull);
  return pull;
}

describe.concurrent('commands and results', () => {
  it('never runs a comment from before the installation, even if its webhook comes late', async () => {
    await replanned(oldPull, () => rig.webhooks.replay(...oldPull.repo.deliveries()));

    expect(await headlines(oldPull)).toEqual([planHeadline(await oldPull.head())]);
    expect(await audited(server, oldPull, /^(command|apply\.)/)).toEqual([]);
  });

  it('does not run a comment that was edited into a command', async () => {
    const applies = await Latch.counter();
    const pull = await plannedPull(applies.inApply());
    await pull.approve();

    await pull.editComment(await pull.comment('Looks fine.'), 'atlantis apply');

    expect(await headlines(pull)).toEqual([planHeadline(await pull.head())]);
    expect(await audited(server, pull, /^(command|apply\.)/)).toEqual([]);
    expect(applies.arrivals).toBe(0);
  });

  it('takes no notice when its comment is edited or its statuses are overwritten', async () => {
    const pull = await plannedPull(valueProject('real'));
    const { id, body } = (await pull.comments()).find(({ author }) => author === BOT);

    await pull.editComment(id, `${body.replaceAll('real', 'forged')}\n\nApproved by bob.`);
    await pull.setStatus('atlantis/apply', 'success');
    await pull.setStatus('atlantis/plan', 'failure');

    expect(await ask(pull, 'atlantis apply')).toContain('**Not approved.**');
    await pull.editComment(id, 'atlantis unlock');
    expect(await approveAndApply(pull)).toContain('It created `terraform_data.value`.');
    const next = await replanned(pull, () => pull.push({ 'app/main.tf': valueProject('next') }));
    expect(next).toContain('"real" -> "next"');
    expect(await audited(server, pull, /^lock\./)).toEqual(['lock.take ok']);
  });

  it('applies once when several people ask at once', async () => {
    const applies = await Latch.start();
    const pull = await plannedPull(applies.inApply());
    await pull.approve();

    await Promise.all(['alice', 'bob'].map((user) => pull.comment('atlantis apply', user)));
    expect(await botSays(pull, /^## Apply refused/)).toMatch(
      /already waiting for a worker|being applied now/,
    );
    await applies.reached();
    expect(await ask(pull, 'atlantis apply', 'carol')).toContain('it is being applied now');
    applies.release();

    await botSays(pull, /\*\*Applied\.\*\*/);
    expect((await headlines(pull)).slice(1)).toEqual([
      '## Apply refused',
      '## Apply refused',
      APPLIED,
    ]);
    expect(await audited(server, pull, /^apply\.start$/)).toEqual(['apply.start ok']);
    expect(applies.arrivals).toBe(1);
  });

  it('applies two projects side by side for two pulls', async () => {
    const applies = await Latch.start();
    const first = await plannedPull(applies.inApply());
    const second = await first.repo.openPull({ files: { 'other/main.tf': applies.inApply() } });
    await planned(second);

    const replies = Promise.all([first, second].map((pull) => approveAndApply(pull)));
    await applies.reached(2);
    applies.release();

    for (const reply of await replies) expect(reply).toContain('**Applied.**');
    expect(applies.arrivals).toBe(2);
  });

  it('does nothing again when every webhook comes again, in any order', async () => {
    const [plans, applies] = [await Latch.counter(), await Latch.counter()];
    const pull = await plannedPull(valueProject('first'));
    await replanned(pull, () => pull.push({ 'app/main.tf': plans.inPlan() + applies.inApply() }));
    await approveAndApply(pull);
    const repeatAll = async () => {
      const before = [await headlines(pull), await audited(server, pull, /./)];
      const deliveries = pull.repo.deliveries();
      const answers = await rig.webhooks.replay(...deliveries.toReversed(), ...deliveries);
      expect(answers.filter((status) => !(status < 300))).toEqual([]);
      expect([await headlines(pull), await audited(server, pull, /./)]).toEqual(before);
    };

    await repeatAll();
    await pull.merge();
    await repeatAll();

    expect([plans.arrivals, applies.arrivals]).toEqual([1, 1]);
  });
});

describe('webhooks that come out of order', () => {
  afterEach(() => rig.webhooks.pass());

  async function inReverse(act) {
    rig.webhooks.hold();
    const result = await act();
    rig.webhooks.pass();
    await rig.webhooks.replay(...rig.webhooks.held().toReversed());
    return result;
  }

  it('plans only the last head', async () => {
    const pull = await inReverse(async () => {
      const opened = await openPull({ 'app/main.tf': valueProject('first') });
      await opened.push({ 'app/main.tf': valueProject('last') });
      return opened;
    });

    expect(await planned(pull)).toContain('"last"');
    expect(await headlines(pull)).toEqual([planHeadline(await pull.head())]);
    expect(await audited(server, pull, /^plan\.request$/)).toHaveLength(1);
  });

  it('takes no lock for a pull that has been closed', async () => {
    const pull = await inReverse(async () => {
      const opened = await openPull({ 'app/main.tf': valueProject('one') });
      await opened.close();
      return opened;
    });

    expect(await headlines(pull)).toEqual([]);
    expect(await audited(server, pull, /^(lock|plan)\./)).toEqual([]);
  });

  it('runs commands in the order in which they were written', async () => {
    const pull = await plannedPull(valueProject('one'));

    await inReverse(async () => {
      await pull.comment('atlantis approve', 'bob');
      await pull.comment('atlantis apply');
    });

    await botSays(pull, /^## Appl/);
    expect((await headlines(pull)).slice(1)).toEqual(['### Approval by `bob`', APPLIED]);
  });

  it('applies neither plan when `apply` overtakes the push before it', async () => {
    const applies = await Latch.counter();
    const pull = await plannedPull(applies.inApply());
    await pull.approve();

    await inReverse(async () => {
      await pull.push({ 'app/more.tf': valueProject('unreviewed') });
      await pull.comment('atlantis apply');
    });

    await botSays(pull, /^## Apply refused/);
    await statusBecomes(pull, 'atlantis/plan', 'success');
    expect(await ask(pull, 'atlantis apply')).toContain('**Not approved.**');
    expect(applies.arrivals).toBe(0);
  });
});

describe.concurrent('webhooks that never come', () => {
  beforeAll(async () => {
    await server.destroy();
    server = await new PlanlockProcess(rig, { flags: { 'reconcile-interval': '1s' } }).start();
    rig.webhooks.drop();
  });

  /** The allow-list has a wildcard, so one webhook has to tell the server of the repository. */
  async function openUnheard(files) {
    const repo = await rig.createRepo();
    await repo.push('main', { 'NOTES.md': 'Hello.\n' });
    await rig.webhooks.replay(...repo.deliveries());
    return repo.openPull({ files });
  }

  it('still plans a new pull, a push, and a change of the base', async () => {
    const pull = await openUnheard({ 'app/main.tf': valueProject('first') });
    expect(await planned(pull)).toContain('"first"');

    const push = () => pull.push({ 'app/main.tf': valueProject('second') });
    expect(await replanned(pull, push)).toContain('"second"');

    const more = { 'app/more.tf': 'resource "terraform_data" "more" {}\n' };
    expect(await replanned(pull, () => pull.repo.push('main', more))).toContain('2 to add');
    expect(await audited(server, pull, /^plan\.request$/)).toHaveLength(3);
  });

  it('still runs a command, and not again when its webhook turns up', async () => {
    const applies = await Latch.counter();
    const pull = await openUnheard({ 'app/main.tf': applies.inApply() });
    await planned(pull);

    expect(await approveAndApply(pull)).toContain('**Applied.**');

    await pull.comment('atlantis help');
    await rig.webhooks.replay(...pull.repo.deliveries());
    await botSays(pull, /What it does/);
    expect(await audited(server, pull, /^apply\.request$/)).toEqual(['apply.request ok']);
    expect(applies.arrivals).toBe(1);
  });

  it('runs neither a command from a reader nor one that was edited in', async () => {
    const pull = await openUnheard({ 'app/main.tf': valueProject('one') });
    await planned(pull);

    await pull.editComment(await pull.comment('Looks fine.'), 'atlantis unlock');

    expect(await ask(pull, 'atlantis unlock', 'reader')).toContain('**Not allowed.**');
    expect(await audited(server, pull, /^(command|lock\.release)$/)).toEqual(['command refused']);
  });

  async function applyAndMerge(pull) {
    await approveAndApply(pull);
    await pull.merge();
  }

  it.each([
    { event: 'applied and merged', act: applyAndMerge },
    { event: 'closed', act: (pull) => pull.close() },
  ])('still hands on the locks of a pull that was $event', async ({ act }) => {
    const holder = await openUnheard({ 'app/main.tf': valueProject('one') });
    await planned(holder);
    const files = { 'app/other.tf': 'resource "terraform_data" "other" {}\n' };
    const waiter = await holder.repo.openPull({ files });
    expect(await planned(waiter)).toContain('**Waiting for locks held by #1.**');

    await act(holder);

    await botSays(holder, /Locks were released/);
    await statusBecomes(waiter, 'atlantis/plan', 'success');
    expect(await audited(server, waiter, /^lock\./)).toEqual(['lock.wait ok', 'lock.take ok']);
  });
});
