import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  ask,
  botSays,
  planned,
  replanned,
  replyTo,
  statusBecomes,
} from '../support/e2e/conversation.js';
import {
  applied,
  apply,
  auditOf,
  refusal,
  refusalAtClaim,
  SIDE_BY_SIDE,
  starting,
} from '../support/e2e/gate.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const UNAPPROVED = '**Not approved.** This plan has 0 of 1 approval needed.';
const OTHER_PLAN = 'it was given before this plan was published';

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
  await rig.createTeam('platform', ['carol']);
  const rules = [
    { dir: 'two', approvals: { count: 2 } },
    { dir: 'precious', approvals: { on_destroy: 2 } },
    { dir: 'platform', approvals: { teams: ['platform'] } },
    { dir: 'alone', approvals: { allow_self: true } },
  ];
  const repos = [{ id: '/.*/', managed_state: true, rules }];
  server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function plannedPull(dir = 'app', base?) {
  const repo = await rig.createRepo(base);
  const pull = await repo.openPull({ files: { [`${dir}/main.tf`]: valueProject('one') } });
  await planned(pull);
  return pull;
}

/** The refusal of a plan whose only fault is that this approval does not count. */
function discounting(user, why) {
  return [expect.stringContaining(`The approval by \`${user}\` does not count: ${why}`)];
}

function secondResource(command) {
  return `resource "terraform_data" "second" {
  depends_on = [terraform_data.value]
  provisioner "local-exec" {
    command = "${command}"
  }
}
`;
}

async function approversOf(pull) {
  return (await auditOf(server, pull, 'apply.start')).at(-1).details.approvers.toSorted();
}

describe.concurrent('an approval does not count', SIDE_BY_SIDE, () => {
  it('from the author or a reader, once dismissed, or after a request for changes', async () => {
    const pull = await plannedPull();

    expect(await ask(pull, 'atlantis approve')).toContain(
      '**not counted**, because they are the author of this pull.',
    );
    expect(await ask(pull, 'atlantis approve', 'reader')).toContain('**Not allowed.**');
    await pull.approve('reader');
    expect(await refusal(pull)).toEqual(
      discounting('reader', 'the forge does not show that they have write access'),
    );

    const review = await pull.approve();
    expect(await refusalAtClaim(rig, server, pull, () => pull.dismiss(review), 'reviews')).toEqual(
      discounting('bob', 'it was dismissed'),
    );

    await pull.approve();
    await ask(pull, 'atlantis approve', 'bob');
    await pull.requestChanges();
    expect(await refusal(pull)).toEqual(discounting('bob', 'they have requested changes'));

    await pull.approve();
    await pull.repo.setAccess('bob', 'read');
    expect(await refusal(pull)).toEqual(
      discounting('bob', 'the forge does not show that they have write access'),
    );

    await pull.approve('carol');
    await applied(pull);
    expect(await approversOf(pull)).toEqual(['carol']);
  });

  it('if it was given while planning, or before the plan could be read', async () => {
    const latch = await Latch.start();
    const repo = await rig.createRepo();
    const pull = await repo.openPull({
      files: { 'app/main.tf': valueProject('one', latch.inPlan()) },
    });
    await latch.reached();
    await pull.approve('bob');
    expect(await ask(pull, 'atlantis approve', 'bob')).toContain(
      '**not counted**, because it has no published plan',
    );

    const posting = rig.api.stall({
      method: 'POST',
      path: new RegExp(`/${repo.name}/issues/`),
      body: /## Plan for/,
    });
    latch.release();
    await posting.reached;
    await pull.approve('carol');
    await pull.comment('atlantis approve', 'carol');
    posting.release();
    await botSays(pull, /\*\*not counted\*\*, because its plan was published after that comment/);

    const reasons = await refusal(pull);
    expect(reasons).toEqual(discounting('bob', OTHER_PLAN));
    expect(reasons).toEqual(discounting('carol', OTHER_PLAN));

    await pull.approve('bob');
    await applied(pull);
  });

  it('from someone who pushed, but merging the base in is not pushing', async () => {
    const pull = await plannedPull();
    await replanned(pull, () => pull.push({ 'app/main.tf': valueProject('by bob') }, 'bob'));
    await pull.repo.push('main', { 'notes.md': 'News.\n' });
    await replanned(pull, () => pull.mergeBase('carol'));

    await pull.approve('bob');
    expect(await refusal(pull)).toEqual(discounting('bob', 'they pushed changes to this pull'));

    await pull.approve('carol');
    await applied(pull);
    expect(await approversOf(pull)).toEqual(['carol']);
  });

  it('for a project that is planned afterwards, or for a plan that destroys', async () => {
    const pull = await plannedPull('dev', { 'prod/main.tf': valueProject('prod') });
    await pull.approve();

    await replanned(pull, () => pull.comment('atlantis plan -d prod'));
    expect(await refusal(pull, '-d prod')).toEqual(discounting('bob', OTHER_PLAN));
    await applied(pull, '-d dev');

    await replanned(pull, () => pull.push({ 'dev/main.tf': valueProject('two') }));
    await pull.approve();
    expect(await replanned(pull, () => pull.comment('atlantis plan -- -destroy'))).toContain(
      '1 to destroy',
    );
    expect(await refusal(pull)).toEqual(discounting('bob', OTHER_PLAN));

    await pull.approve();
    expect(await applied(pull)).toContain('It destroyed `terraform_data.value`.');
  });

  it('after a retarget at the same head, or a close, push and reopen', async () => {
    const pull = await plannedPull();
    await pull.repo.forcePush('twin', await pull.repo.head());
    await pull.approve();

    await replanned(pull, () => pull.retarget('twin'));
    expect(await replanned(pull, () => pull.retarget('main'))).not.toContain('carries over');
    expect(await refusal(pull)).toEqual([starting(UNAPPROVED)]);

    await ask(pull, 'atlantis approve', 'bob');
    await replyTo(pull, () => pull.close());
    await pull.amend();
    expect(await replanned(pull, () => pull.reopen())).not.toContain('carries over');
    expect(await refusal(pull)).toEqual([starting(UNAPPROVED)]);
    expect(await auditOf(server, pull, 'approval.end')).toMatchObject([
      { outcome: 'retarget' },
      { outcome: 'close' },
    ]);

    // Until the next push, Gitea files every review under the commit from before the close.
    await ask(pull, 'atlantis approve', 'bob');
    await applied(pull);
  });

  it('twice: what is left of a half-failed apply needs its own plan and approval', async () => {
    const repo = await rig.createRepo();
    const pull = await repo.openPull({
      files: { 'app/main.tf': valueProject('one', secondResource('false')) },
    });
    await planned(pull);
    await pull.approve();

    expect(await apply(pull)).toContain('**Apply failed.** It created `terraform_data.value`.');
    await statusBecomes(pull, 'atlantis/apply', 'failure');
    expect(await refusal(pull)).toEqual([
      starting(
        '**Not ready.** The plan is spent: a plan is applied at most once. It created `terraform_data.value`.',
      ),
    ]);

    const plan = await replanned(pull, () =>
      pull.push({ 'app/main.tf': valueProject('one', secondResource('true')) }),
    );
    expect(plan).toContain('terraform_data.second');
    expect(plan).not.toContain('terraform_data.value');
    expect(await refusal(pull)).toEqual([starting(UNAPPROVED)]);

    await pull.approve();
    await applied(pull);
    await statusBecomes(pull, 'atlantis/apply', 'success');
  });
});

describe.concurrent('an approval carries over', SIDE_BY_SIDE, () => {
  it('a harmless rebase, with an audit event, but not a change outside the inputs', async () => {
    const pull = await plannedPull();
    await pull.approve('carol');
    await replanned(pull, () => pull.push({ 'scripts/hook.sh': 'echo changed\n' }));
    expect(await refusal(pull)).toEqual([starting(UNAPPROVED)]);

    await pull.approve('bob');
    await pull.repo.push('main', { 'notes.md': 'News.\n' });
    expect(await replanned(pull, () => pull.rebase())).toContain(
      'the approval by `bob` carries over',
    );

    await applied(pull);
    expect(await auditOf(server, pull, 'approval.carry-over')).toMatchObject([
      { subject: { commit: await pull.head() }, details: { approver: 'bob' } },
    ]);
    expect(await approversOf(pull)).toEqual(['bob']);
  });

  it('only if it still stands', async () => {
    const pull = await plannedPull();
    await pull.approve('reader');
    await pull.approve('carol');
    await pull.requestChanges('carol');
    const review = await pull.approve('bob');
    await ask(pull, 'atlantis help');
    await pull.dismiss(review);

    const plan = await replanned(pull, () => pull.comment('atlantis plan'));
    expect(plan).not.toContain('carries over');
    expect(plan).toContain('**Next:** get an approval');
    expect(await refusal(pull)).toEqual([starting(UNAPPROVED)]);
  });
});

describe.concurrent("a project's rule", SIDE_BY_SIDE, () => {
  it('can ask for two people, a team, or nobody but the author', async () => {
    const repo = await rig.createRepo();
    const dirs = ['two', 'platform', 'alone'];
    const pull = await repo.openPull({
      files: Object.fromEntries(dirs.map((dir) => [`${dir}/main.tf`, valueProject(dir)])),
    });
    expect(await planned(pull)).toContain('get 2 approvals');

    expect(await refusal(pull, '-d alone')).toEqual([starting(UNAPPROVED)]);
    await ask(pull, 'atlantis approve -d alone');
    await applied(pull, '-d alone');

    await pull.approve('bob');
    expect(await ask(pull, 'atlantis approve -d two', 'bob')).toContain(
      'It needs 2 approvers in all.',
    );
    expect(await refusal(pull, '-d two')).toEqual([
      starting('**Not approved.** This plan has 1 of 2 approvals needed.'),
    ]);
    expect(await refusal(pull, '-d platform')).toEqual(
      discounting('bob', 'they are in none of the teams'),
    );

    await pull.approve('carol');
    await applied(pull);
    const starts = await auditOf(server, pull, 'apply.start');
    expect(
      Object.fromEntries(starts.map(({ subject, details }) => [subject.dir, details.approvers])),
    ).toEqual({
      alone: ['alice'],
      platform: ['carol'],
      two: ['bob', 'carol'],
    });
  });

  it('can ask for more when a plan destroys something, even to replace it', async () => {
    const pull = await plannedPull('precious');
    await pull.approve('bob');
    await applied(pull);

    const plan = await replanned(pull, () =>
      pull.comment('atlantis plan -- -replace=terraform_data.value'),
    );
    expect(plan).toContain('get 2 approvals');
    await pull.approve('bob');
    expect(await refusal(pull)).toEqual([
      starting('**Not approved.** This plan has 1 of 2 approvals needed.'),
    ]);

    await pull.approve('carol');
    await applied(pull);
  });
});
