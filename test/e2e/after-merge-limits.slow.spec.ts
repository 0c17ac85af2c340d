import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ConsoleServer } from '../support/console/console-server.js';
import { ask, botSays, planned, replanned, replyTo } from '../support/e2e/conversation.js';
import { applied, apply, auditOf, refusal, SIDE_BY_SIDE } from '../support/e2e/gate.js';
import { headlines } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

const BY_COMMAND = /comment `atlantis apply`\.$/m;

let rig, site, admin;

function reposWith(...more: object[]): string {
  const rules = [
    { dir: 'late/**', apply_when: 'after_merge' },
    { dir: 'late/alone', approvals: { count: 0 } },
    ...more,
  ];
  return JSON.stringify({ repos: [{ id: '/.*/', branch: '/.*/', managed_state: true, rules }] });
}

beforeAll(async () => {
  rig = await startGiteaRig();
  site = await ConsoleServer.start(rig, { repos: reposWith(), flags: { 'web-admins': 'reader' } });
  admin = await site.signIn('reader');
});

afterAll(async () => {
  await site?.destroy();
  await rig?.stop();
});

async function plannedPull(files, repo?, base?) {
  const pull = await (repo ?? (await rig.createRepo())).openPull({ files, base });
  await planned(pull);
  return pull;
}

async function appliesOf(pull): Promise<number> {
  await headlines(pull);
  return (await auditOf(site.server, pull, 'apply.request')).length;
}

describe.concurrent('a merge that is not applied', SIDE_BY_SIDE, () => {
  it('does not hold up the next pull where nothing is applied after the merge', async () => {
    const pull = await plannedPull({ 'app/main.tf': valueProject('one') });
    await pull.approve();
    await replanned(pull, () => pull.merge());

    const next = await plannedPull({ 'app/main.tf': valueProject('two') }, pull.repo);

    expect((await next.botComments())[0]).toMatch(/^## Plan for/);
    await next.approve();
    await applied(next);
    expect((await refusal(pull)).join()).toContain('#2');
    await next.merge();
    await botSays(pull, /^\*\*Done\./);
    expect((await headlines(pull)).filter((line) => line.startsWith('## Plan'))).toHaveLength(3);
    expect(await auditOf(site.server, pull, 'apply.start')).toEqual([]);
  });

  it('ends by itself once it is reverted', async () => {
    const kept = await plannedPull({ 'app/main.tf': valueProject('one') });
    await kept.approve();
    await applied(kept);
    await kept.merge();
    const pull = await plannedPull({ 'app/main.tf': valueProject('mistake') }, kept.repo);
    await replanned(pull, () => pull.merge());
    const revert = await plannedPull({ 'app/main.tf': valueProject('one') }, kept.repo);

    await revert.merge();

    await botSays(pull, /^\*\*Done\./);
    expect(await appliesOf(pull)).toBe(0);
  });

  it('can be given up after its base branch is deleted', async () => {
    const repo = await rig.createRepo();
    await repo.push('release', { 'notes.md': 'A branch.\n' });
    const pull = await plannedPull({ 'late/app/main.tf': valueProject('one') }, repo, 'release');
    await replanned(pull, () => pull.merge());
    await repo.deleteBranch('release');

    await replyTo(pull, () => pull.comment('atlantis unlock'), /^\*\*Given up/);
    expect(await auditOf(site.server, pull, 'lock.release')).toHaveLength(1);
  });
});

describe('the apply that a merge asks for', SIDE_BY_SIDE, () => {
  it('is called off by `cancel`, for later plans too', async () => {
    const pull = await plannedPull({ 'late/app/main.tf': valueProject('one') });
    await pull.approve();

    await admin.put('freeze', { frozen: true, reason: 'Year end' });
    await replanned(pull, () => pull.merge());
    const reply = await ask(pull, 'atlantis cancel');
    await admin.put('freeze', { frozen: false, reason: 'New year' });

    expect(reply).toContain('no longer applied by itself');
    expect(await replanned(pull, () => pull.comment('atlantis plan'))).toMatch(BY_COMMAND);
    expect(await appliesOf(pull)).toBe(0);
    await applied(pull);
  });

  it('does not repeat one that was typed, even with no approvals to spend', async () => {
    const fails = `resource "terraform_data" "bad" {
      input = timestamp()
      lifecycle {
        precondition {
          condition     = timestamp() == terraform_data.value.output
          error_message = "It went wrong."
        }
      }
    }\n`;
    const first = await plannedPull({ 'late/alone/main.tf': valueProject('one') });
    await first.merge();
    await botSays(first, /^\*\*Done\./);
    const broken = 'output "x" {\n  value = var.missing\n}\n';
    const files = { 'late/alone/bad.tf': fails, 'late/broken/main.tf': broken };
    const pull = await plannedPull(files, first.repo);
    await replanned(pull, () => pull.merge());
    expect(await apply(pull, '-d late/alone')).toContain('It went wrong');
    await ask(pull, 'atlantis unlock -d late/broken');

    const plan = await replanned(pull, () => pull.comment('atlantis plan -d late/alone'));

    expect(plan).toMatch(BY_COMMAND);
    expect(await appliesOf(pull)).toBe(1);
  });

  it('is not made for an earlier, flagged merge when `apply_when` is turned on', async () => {
    const pull = await plannedPull({ 'app/main.tf': valueProject('one') });
    await pull.approve();
    await replanned(pull, () => pull.merge());

    await site.server.restart({ repos: reposWith({ dir: 'app', apply_when: 'after_merge' }) });

    await headlines(pull);
    expect(await appliesOf(pull)).toBe(0);
    await applied(pull);
  });
});
