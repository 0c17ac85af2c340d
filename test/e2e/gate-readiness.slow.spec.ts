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
  APPLY_COMMENT,
  applied,
  auditOf,
  blockersIn,
  holdAtClaim,
  refusal,
  refusalAtClaim,
  SIDE_BY_SIDE,
  starting,
} from '../support/e2e/gate.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const BROKEN = 'resource "terraform_data" "value" {\n  input = var.missing\n}\n';

let rig;
let server;
let strictRepo;

beforeAll(async () => {
  rig = await startGiteaRig();
  strictRepo = await rig.createRepo();
  const repos = [
    { id: '/.*/', managed_state: true, apply_requirements: [] },
    {
      id: strictRepo.id,
      apply_requirements: ['mergeable'],
      rules: [{ dir: '**', approvals: { count: 0 } }],
    },
  ];
  server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

async function plannedPull(files = {}) {
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one'), ...files } });
  await planned(pull);
  return pull;
}

describe.concurrent('an apply', SIDE_BY_SIDE, () => {
  it('needs write access when it is asked for and when it starts, and happens once', async () => {
    const pull = await plannedPull();

    expect(await ask(pull, 'atlantis apply', 'reader')).toContain(
      '**Not allowed.** `atlantis apply` needs write access to this repository, which `reader` does not have.',
    );
    expect(
      await refusalAtClaim(rig, server, pull, () => pull.repo.setAccess('alice', 'read')),
    ).toEqual([starting('**Not allowed.** Whoever asked no longer has write access.')]);

    await pull.repo.setAccess('alice', 'write');
    const claim = await holdAtClaim(rig, server, pull, 'access');
    expect(await refusal(pull)).toEqual([
      starting('**Not ready.** An apply of this plan is already waiting for a worker.'),
    ]);
    expect(await replyTo(pull, async () => claim.release())).toContain('**Applied.**');

    expect(await ask(pull, 'atlantis apply')).toContain('**Nothing to apply.**');
    expect(await refusal(pull, '-d app')).toEqual([
      starting(
        '**Not ready.** The plan is spent: a plan is applied at most once. It created `terraform_data.value`.',
      ),
    ]);
    expect(await auditOf(server, pull, 'apply.start')).toMatchObject([
      {
        actor: 'alice',
        outcome: 'refused',
        details: { blockers: [{ kind: 'actor-not-allowed' }] },
      },
      { actor: 'alice', outcome: 'ok', details: { approvers: [] } },
    ]);
  });

  it('is refused from one feature branch into another', async () => {
    const repo = await rig.createRepo();
    await repo.push('feature', { 'notes.md': 'A feature.\n' });
    const pull = await repo.openPull({
      base: 'feature',
      files: { 'app/main.tf': valueProject('one') },
    });
    await planned(pull);

    expect(await refusal(pull)).toEqual([
      starting('**Not allowed.** Pulls into `feature` are not applied.'),
    ]);

    await replanned(pull, () => pull.retarget('main'));
    await applied(pull);
  });

  it('waits for planning, and takes no plan that was published after it was asked for', async () => {
    const latch = await Latch.start();
    const repo = await rig.createRepo();
    const pull = await repo.openPull({
      files: { 'app/main.tf': valueProject('one', latch.inPlan()) },
    });
    await latch.reached();

    expect(await refusal(pull)).toEqual([starting('**Not ready.** Planning is not finished.')]);

    const posting = rig.api.stall({
      method: 'POST',
      path: new RegExp(`/${repo.name}/issues/`),
      body: /## Plan for/,
    });
    latch.release();
    await posting.reached;
    await pull.comment('atlantis apply');
    const report = await replyTo(pull, async () => posting.release(), APPLY_COMMENT);
    expect(blockersIn(report)).toEqual([
      starting('**Not ready.** This plan was published after the command was written.'),
    ]);
    await applied(pull);
  });

  it('of everything is refused while one plan has failed, but one project can go ahead', async () => {
    const pull = await plannedPull({ 'db/main.tf': BROKEN });

    expect(await refusal(pull)).toEqual([
      starting('**Not ready.** Planning failed or is unfinished for `db/default`.'),
      '**Not ready.** The plan failed or was cancelled. Comment `atlantis plan -d db`.',
    ]);
    await applied(pull, '-d app');
    await statusBecomes(pull, 'atlantis/apply', 'pending', /^1\/2 projects applied/);

    await replanned(pull, () => pull.push({ 'db/main.tf': valueProject('db') }));
    expect(await refusal(pull, '-d app')).toEqual([
      starting('**Not ready.** The plan has no changes'),
    ]);
    await applied(pull);
    await statusBecomes(pull, 'atlantis/apply', 'success');
  });

  it('needs a plan, and not one that an unlock has discarded', async () => {
    const repo = await rig.createRepo();
    const pull = await repo.openPull({
      draft: true,
      files: { 'app/main.tf': valueProject('one') },
    });

    expect(await refusal(pull)).toEqual([
      '**Not ready.** There is no plan for this head. Comment `atlantis plan -d app`.',
    ]);
    await replanned(pull, () => pull.comment('atlantis plan'));
    await ask(pull, 'atlantis unlock');
    expect(await refusal(pull)).toEqual([
      starting('**Not ready.** The plan was discarded by an unlock.'),
    ]);

    await replanned(pull, () => pull.comment('atlantis plan -d app'));
    await applied(pull);
  });

  it('is refused on a closed pull, even one closed just before it starts', async () => {
    const pull = await plannedPull();

    expect(await refusalAtClaim(rig, server, pull, () => pull.close())).toEqual([
      starting('**Not ready.** The pull is closed.'),
    ]);
    await botSays(pull, /Locks were released/);
    expect(await ask(pull, 'atlantis apply')).toContain('**Not run.** This pull is closed.');

    await replanned(pull, () => pull.reopen());
    await applied(pull);
  });

  it('is refused while the pull conflicts with its base', async () => {
    const pull = await plannedPull({ 'README.md': 'Ours.\n' });
    const conflict = 'This pull conflicts with its base in `README.md`.';

    expect(
      await refusalAtClaim(rig, server, pull, () =>
        pull.repo.push('main', { 'README.md': 'Theirs.\n' }),
      ),
    ).toEqual([starting(`**Not ready.** ${conflict}`)]);
    await statusBecomes(pull, 'atlantis/plan', 'failure', /conflicts with its base/);
    expect(await ask(pull, 'atlantis apply')).toContain(conflict);

    await replanned(pull, () => pull.push({ 'README.md': 'Theirs.\n' }));
    await applied(pull);
  });

  it('that has to be mergeable waits for required checks, apart from its own', async () => {
    await strictRepo.protect('main', { contexts: ['ci', 'atlantis/apply'] });
    const pull = await strictRepo.openPull({ files: { 'app/main.tf': valueProject('one') } });
    await planned(pull);
    const unmergeable = [
      expect.stringMatching(
        /^\*\*Not ready.\*\* The pull has to be mergeable, but the required check `ci` has not passed\./,
      ),
    ];

    expect(await refusal(pull)).toEqual(unmergeable);
    await pull.setStatus('ci', 'success');
    expect(await refusalAtClaim(rig, server, pull, () => pull.setStatus('ci', 'failure'))).toEqual(
      unmergeable,
    );

    await pull.setStatus('ci', 'success');
    await applied(pull);
  });

  it('is refused if the forge will not give a fact, and only delayed by an outage', async () => {
    const pull = await plannedPull();
    const path = new RegExp(`/${pull.repo.name}/assignees`);
    const forbidden = { path, status: 403, times: Infinity };

    expect(await refusalAtClaim(rig, server, pull, () => rig.api.fail(forbidden))).toEqual([
      starting('**Not checked.** Something that the gate needs could not be read'),
    ]);

    forbidden.times = 0;
    const claim = await holdAtClaim(rig, server, pull, 'access');
    const outage = rig.api.fail({ path, status: 502 });
    expect(await replyTo(pull, async () => claim.release())).toContain('**Applied.**');
    expect(outage.hits).toBe(1);
  });
});
