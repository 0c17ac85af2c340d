import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  botSays,
  planned,
  replanned,
  replyTo,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import {
  APPLY_COMMENT,
  applied,
  auditOf,
  blockersIn,
  holdAtClaim,
  refusal,
  stallFollowing,
  starting,
} from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';

let rig;
let server;

beforeAll(async () => {
  rig = await startGiteaRig();
});

afterAll(async () => {
  await rig?.stop();
});

async function plannedPull(flags = {}) {
  server = new PlanlockProcess(rig, { flags });
  onTestFinished(() => server.destroy());
  await server.start();
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
  await planned(pull);
  await pull.approve();
  return pull;
}

describe("the server's settings", () => {
  it('outdate a plan and its approval when a restart brings another workflow', async () => {
    const pull = await plannedPull();
    const repos = JSON.stringify({
      repos: [{ id: '/.*/', managed_state: true }],
      workflows: { default: { apply: { steps: [{ run: 'echo Another workflow' }, 'apply'] } } },
    });
    const claim = await holdAtClaim(rig, server, pull, 'pull');
    await server.stop('SIGKILL');
    claim.release();
    const following = stallFollowing(rig, pull);
    await server.start({ repos });
    await eventually(
      async () => (await auditOf(server, pull, 'apply.start')).length > 0,
      () => 'The apply was never claimed.',
    );

    const plan = await replanned(pull, async () => following.release());
    expect(blockersIn(await botSays(pull, APPLY_COMMENT))).toEqual([
      starting('**Stale.** The workflow, rules or engine for this project changed'),
    ]);
    expect(plan).toContain('Planned again because its workflow, rules or engine changed.');
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);

    await pull.approve();
    expect(await applied(pull)).toContain('Another workflow');
  });

  it('let a plan expire: its lock lapses, and its approval carries over', async () => {
    const pull = await plannedPull({ 'plan-ttl': '5s' });
    await statusBecomes(pull, 'atlantis/plan: app/default', 'pending', /^Plan expired/);
    await server.restart({ flags: { 'plan-ttl': null } });

    const other = await pull.repo.openPull({ files: { 'app/main.tf': valueProject('two') } });
    expect(await planned(other)).toMatch(/^## Plan for/);
    expect(await refusal(pull)).toEqual([
      starting('**Stale.** The plan has expired.'),
      starting(`**Not ready.** #${other.number} holds the project's lock.`),
    ]);

    await replyTo(other, () => other.close());
    expect(await replanned(pull, () => pull.comment('atlantis plan'))).toContain(
      'the approval by `bob` carries over',
    );
    await applied(pull);
  });

  it('do not let the bot approve by misnaming its user', async () => {
    const pull = await plannedPull({ 'gitea-user': 'someone-else' });
    await pull.requestChanges();
    await pull.approve(rig.settings.user);

    expect(await refusal(pull)).toEqual([
      expect.stringContaining("it is from Planlock's own account"),
    ]);
  });

  it('ask for an updated branch, under branch checkout, once the base changes the inputs', async () => {
    const pull = await plannedPull({ 'checkout-strategy': 'branch' });
    const stale = starting(
      "**Stale.** The base branch has changed this project's inputs. Update the pull's branch",
    );

    await pull.repo.push('main', { 'app/extra.tf': 'resource "terraform_data" "extra" {}\n' });
    expect(await refusal(pull)).toEqual([stale]);
    expect(await replanned(pull, () => pull.comment('atlantis plan'))).toContain('Plan: 1 to add');
    expect(await refusal(pull)).toEqual([stale]);

    expect(await replanned(pull, () => pull.mergeBase())).toContain('Plan: 2 to add');
    await pull.approve();
    await pull.repo.push('main', { 'other/main.tf': valueProject('other') });
    await applied(pull);
  });
});
