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
import { Latch } from '../support/e2e/latch.js';
import { API_SECRET, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { audited, headlines, planHeadline } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const DONE = /^\*\*Done\./;
const FLAG = /^## :warning: Merged but not applied/;
const resource = (name: string) => `resource "terraform_data" "${name}" {}\n`;

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
  const rules = [{ dir: 'late/**', apply_when: 'after_merge' }];
  const repos = JSON.stringify({ repos: [{ id: '/.*/', managed_state: true, rules }] });
  server = await new PlanlockProcess(rig, { repos }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function plannedPull(files, repo?) {
  const pull = await (repo ?? (await rig.createRepo())).openPull({ files });
  await planned(pull);
  return pull;
}

async function flaggedIn(repo): Promise<number[]> {
  const reply = await fetch(`${server.url}/api/v1/inbox?section=attention`, {
    headers: { 'X-Atlantis-Token': API_SECRET },
  });
  const { items } = (await reply.json()) as any;
  return items
    .filter(({ kind, pull }) => kind === 'merged-not-applied' && pull.repo === repo.id)
    .map(({ pull }) => pull.number);
}

describe.concurrent('apply_when: after_merge', SIDE_BY_SIDE, () => {
  it('applies two quick merges in order, the second once its new plan is approved', async () => {
    const applies = await Latch.start();
    const first = await plannedPull({ 'late/app/main.tf': applies.inApply() });
    const { repo } = first;
    const second = await plannedPull({ 'late/app/second.tf': resource('second') }, repo);
    expect((await second.botComments())[0]).toMatch(/^## Preview/);
    expect((await first.botComments())[0]).toContain('then merge this pull');
    await statusBecomes(first, 'atlantis/apply', 'pending', /^0\/1 projects approved/);
    await first.approve();
    await second.approve();
    await statusBecomes(first, 'atlantis/apply', 'success', /after the merge/);
    expect(await refusal(first)).toEqual([starting('**Not yet.** This project is applied after')]);

    await first.merge('carol', 'squash');
    const firstCommit = await repo.head();
    await repo.deleteBranch(first.branch);
    await second.merge();
    await botSays(second, /^## Preview.*this pull was merged/s);
    applies.release();
    await botSays(first, DONE);

    expect((await headlines(first)).slice(-3, -1)).toEqual([
      planHeadline(firstCommit),
      '## Applied 1 of 1 project',
    ]);
    const plan = await botSays(second, /^## Plan for/);
    expect(plan).toContain(planHeadline(await repo.head()));
    expect(plan).toContain('1 to add, 0 to change, 0 to destroy');
    expect(await ask(second, 'atlantis approve', 'alice')).toContain('**not counted**');
    expect(await auditOf(server, second, 'apply.request')).toEqual([]);
    expect(await ask(second, 'atlantis approve', 'bob')).toContain('applied by itself');
    await botSays(second, DONE);

    const starts = (await server.auditEvents(repo.id)).filter(
      ({ action }) => action === 'apply.start',
    );
    expect(
      starts.map(({ subject, actor, source, details }) => [
        subject.pull,
        actor,
        source,
        details.approvers,
      ]),
    ).toEqual([
      [1, 'carol', 'forge', ['bob']],
      [2, 'alice', 'forge', ['bob']],
    ]);
    expect(await ask(second, 'atlantis plan')).toContain('This pull is closed');
  });

  it.each([
    { how: 'rebased onto a base that moved', moves: true },
    { how: 'fast-forwarded by its approver', moves: false },
  ])('keeps the approval of two commits that are $how', async ({ moves }) => {
    const pull = await plannedPull({ 'late/one/main.tf': valueProject('one') });
    await replanned(pull, () => pull.push({ 'late/two/main.tf': valueProject('two') }));
    await pull.approve();
    if (moves) await pull.repo.push('main', { 'notes.md': 'Unrelated.\n' });
    await statusBecomes(pull, 'atlantis/apply', 'success');

    await pull.merge('bob', 'rebase');

    await botSays(pull, DONE);
    expect(await headlines(pull)).toContain('## Applied 2 of 2 projects');
  });

  it('waits if the approval was dismissed, and never repeats a failed apply', async () => {
    const failing = `resource "terraform_data" "bad" {
      input = "no"
      lifecycle {
        postcondition {
          condition     = self.output == "yes"
          error_message = "It went wrong."
        }
      }
    }\n`;
    const pull = await plannedPull({ 'late/app/main.tf': failing });
    const review = await pull.approve();
    await statusBecomes(pull, 'atlantis/apply', 'success');
    await pull.dismiss(review);

    expect(await replanned(pull, () => pull.merge())).toContain('get an approval');
    await headlines(pull);
    expect(await auditOf(server, pull, 'apply.request')).toEqual([]);

    await replyTo(pull, () => pull.comment('atlantis approve', 'bob'), /It went wrong/);
    await headlines(pull);
    expect(await audited(server, pull, /^(apply\.|lock\.)/)).toEqual([
      'lock.take ok',
      'apply.request ok',
      'apply.start ok',
      'apply.finish failed',
    ]);
  });

  it('applies each project of a mixed pull at its own time, dependencies first', async () => {
    const projects = [
      { name: 'early', dir: 'early' },
      { name: 'net', dir: 'late/net' },
      { name: 'app', dir: 'late/app', depends_on: ['net'] },
    ];
    const pull = await plannedPull({
      'atlantis.yaml': JSON.stringify({ version: 3, projects }),
      ...Object.fromEntries(
        projects.map(({ name, dir }) => [`${dir}/main.tf`, valueProject(name)]),
      ),
    });
    await pull.approve();
    await applied(pull, '-p early');
    await statusBecomes(pull, 'atlantis/apply', 'success', /^2\/2 projects approved/);

    await pull.merge();

    await botSays(pull, DONE);
    const starts = await auditOf(server, pull, 'apply.start');
    expect(starts.map(({ subject, outcome }) => `${subject.dir} ${outcome}`)).toEqual([
      'early ok',
      'late/net ok',
      'late/app ok',
    ]);
    expect(await auditOf(server, pull, 'pull.unapplied')).toEqual([]);
  });
});

describe.concurrent('a pull that an admin merges unapplied', SIDE_BY_SIDE, () => {
  it('is flagged, and its merged commit is planned, approved and applied on request', async () => {
    const pull = await plannedPull({ 'app/main.tf': valueProject('one') });

    await replanned(pull, () => pull.merge());

    expect(await botSays(pull, FLAG)).toContain('`alice` merged this pull');
    expect(await flaggedIn(pull.repo)).toEqual([1]);
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);
    await ask(pull, 'atlantis approve', 'bob');
    await headlines(pull);
    expect(await auditOf(server, pull, 'apply.start')).toEqual([]);
    await applied(pull);
    await botSays(pull, DONE);
    expect(await flaggedIn(pull.repo)).toEqual([]);
    expect(await audited(server, pull, /^(pull\.(unapplied|finish)|lock\.)/)).toEqual([
      'lock.take ok',
      'lock.release ok',
      'pull.unapplied flagged',
      'lock.take ok',
      'pull.finish applied',
      'lock.release ok',
    ]);
  });

  it('holds up others until it is given up, if it is applied after the merge', async () => {
    const pull = await plannedPull({ 'late/app/main.tf': valueProject('one') });
    await replanned(pull, () => pull.merge());
    const next = await plannedPull({ 'late/app/next.tf': resource('next') }, pull.repo);
    await statusBecomes(next, 'atlantis/plan', 'pending', /held by #1/);

    expect(await ask(pull, 'atlantis unlock', 'bob')).toContain('**Given up.**');

    await statusBecomes(next, 'atlantis/plan', 'success');
    expect((await auditOf(server, pull, 'pull.unapplied')).at(-1)).toMatchObject({
      actor: 'bob',
      outcome: 'given-up',
    });
    expect(await ask(pull, 'atlantis apply')).toContain('This pull is closed');
  });

  it('never undoes a later pull that was applied first', async () => {
    const later = await plannedPull({ 'app/later.tf': resource('later') });
    const older = await plannedPull({ 'app/older.tf': resource('older') }, later.repo);
    await replanned(later, () => older.merge());
    await botSays(older, /^## Plan for/);
    const since = (await older.botComments()).length;
    await later.approve();
    await applied(later);

    await later.merge();

    const plan = await botSays(older, /^## Plan for/, since);
    expect(plan).toContain(planHeadline(await later.repo.head()));
    expect(plan).toContain('This is a later commit than the merge');
    await botSays(older, DONE);
    expect(await auditOf(server, older, 'apply.start')).toEqual([]);
  });
});

describe('merges while the server is down', () => {
  it('are found at its start, in their order, even one of a pull that it never saw', async () => {
    const known = await plannedPull({ 'late/app/known.tf': resource('known') });
    await known.approve();
    await statusBecomes(known, 'atlantis/apply', 'success');
    await server.stop();
    const unseen = await known.repo.openPull({
      files: { 'late/app/unseen.tf': resource('unseen') },
    });
    await known.merge();
    await unseen.merge();

    await server.start({ flags: { 'reconcile-interval': '2s' } });

    await botSays(known, DONE);
    expect(await botSays(unseen, /^## Plan for/)).toContain('1 to add');
    await server.stop();
    await unseen.comment('atlantis unlock');
    await server.start();
    await botSays(unseen, /^\*\*Given up/);
  });
});
