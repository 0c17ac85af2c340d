import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  approveAndApply,
  ask,
  botSays,
  planned,
  replanned,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig, startGithubRig } from '../support/forge/index.js';

describe.each([
  { forge: 'Gitea', startRig: startGiteaRig, engine: 'opentofu', prints: 'OpenTofu' },
  // With no flag, Terraform is chosen when both engines are there.
  { forge: 'GitHub', startRig: startGithubRig, engine: null, prints: 'Terraform' },
])('the main loop on $forge with $prints', ({ startRig, engine, prints }) => {
  let rig;
  let server;

  beforeAll(async () => {
    rig = await startRig();
    server = await new PlanlockProcess(rig, {
      flags: { 'default-tf-distribution': engine },
    }).start();
  });

  afterAll(async () => {
    await server?.destroy();
    await rig?.stop();
  });

  it('plans, locks, queues, approves, applies and hands the lock on', async () => {
    const repo = await rig.createRepo({ 'app/README.md': 'The app.\n' });
    const first = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });

    const plan = await planned(first);
    expect(plan).toContain('**Plan: 1 to add, 0 to change, 0 to destroy.**');
    expect(plan).toContain(`${prints} will perform the following actions`);
    expect(await first.statuses()).toEqual({
      'atlantis/plan': { state: 'success', description: '1/1 projects planned successfully.' },
      'atlantis/plan: app/default': {
        state: 'success',
        description: 'Plan: 1 to add, 0 to change, 0 to destroy.',
      },
      'atlantis/apply': { state: 'pending', description: '0/1 projects applied.' },
    });
    expect(await ask(first, 'atlantis apply')).toContain(
      '**Not approved.** This plan has 0 of 1 approval needed.',
    );

    const other = 'resource "terraform_data" "other" {}\n';
    const second = await repo.openPull({ files: { 'app/other.tf': other }, author: 'carol' });
    expect(await planned(second)).toContain(
      `**Waiting for locks held by #${first.number}.** This pull is number 1 in line.`,
    );
    await statusBecomes(
      second,
      'atlantis/plan',
      'pending',
      /Waiting for a lock held by #1; number 1 in line/,
    );

    const applied = await approveAndApply(first);
    expect(applied).toContain('**Applied.** It created `terraform_data.value`.');
    await statusBecomes(
      first,
      'atlantis/apply',
      'success',
      /^1\/1 projects applied successfully\.$/,
    );
    await statusBecomes(first, 'atlantis/apply: app/default', 'success', /^Apply succeeded\.$/);

    await first.merge();
    await botSays(first, /Locks were released/);
    // The second pull branched before the first, and must not undo it.
    expect(await botSays(second, /^## Plan for/)).toContain(
      '**Plan: 1 to add, 0 to change, 0 to destroy.**',
    );
    await statusBecomes(second, 'atlantis/plan', 'success');
    expect(await approveAndApply(second)).toContain(
      '**Applied.** It created `terraform_data.other`.',
    );
    expect(await replanned(second, () => second.comment('atlantis plan'))).toContain(
      '**No changes.**',
    );
    await statusBecomes(second, 'atlantis/apply', 'success', /^1\/1 projects up to date\.$/);

    const starts = (await server.auditEvents(repo.id)).filter(
      ({ action }) => action === 'apply.start',
    );
    expect(starts).toMatchObject([
      {
        actor: 'alice',
        outcome: 'ok',
        subject: { pull: first.number },
        details: { approvers: ['bob'] },
      },
      {
        actor: 'carol',
        outcome: 'ok',
        subject: { pull: second.number },
        details: { approvers: ['bob'] },
      },
    ]);
    expect(server.log).not.toMatch(/"level":"(warn|error)"/);
  });
});
