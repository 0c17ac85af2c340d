import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import type { BrowserRig } from '../../support/browser/browser-rig.js';
import {
  button,
  heading,
  link,
  main,
  region,
  signInAtGitea,
} from '../../support/browser/controls.js';
import { expectSoon, expectText, expectUsable } from '../../support/browser/expectations.js';
import { linkIn, plannedPull, resourceRunning } from '../../support/browser/pulls.js';
import { approveAndApply, botSays, replanned } from '../../support/e2e/conversation.js';
import { Latch } from '../../support/e2e/latch.js';

const SECRET = 'correct-horse-battery';

const server = (image) => `
resource "terraform_data" "server" {
  triggers_replace = "${image}"
}
`;
const DATABASE = 'resource "terraform_data" "database" {}\n';
const PASSWORD = `
resource "terraform_data" "password" {
  input = sensitive("${SECRET}")
}
`;

export function mainJourney(rig: BrowserRig) {
  it('goes from the plan, by approval and Apply, to the live log and the audit trail', async () => {
    const latches = [await Latch.start(), await Latch.start()];
    const { repo, pull } = await plannedPull(rig.forge, {
      'prod/main.tf': server('v1') + DATABASE,
    });
    await approveAndApply(pull);
    const steps = [
      'echo step 1',
      latches[0].command,
      'echo step 2',
      latches[1].command,
      'echo step 3',
    ];
    const change = server('v2') + PASSWORD + resourceRunning('rollout', ...steps);
    const comment = await replanned(pull, () => pull.push({ 'prod/main.tf': change }));
    const planUrl = linkIn(comment, 'plans');

    const alice = await rig.visit(null, planUrl);
    await signInAtGitea(alice, rig.forge.driver.users.alice);
    expect(alice.url()).toBe(planUrl);
    await expectThePlan(alice);
    await expectNoOwnApproval(alice);

    const bob = await rig.visit(null, '/', { expectedErrors: /ERR_INTERNET_DISCONNECTED/ });
    await signInAtGitea(bob, rig.forge.driver.users.bob);
    await region(bob, 'Waiting for you').getByRole('link', { name: /^prod/ }).click();
    await approveAndConfirm(bob);
    await expectTheLiveLog(bob, latches);
    expect(linkIn(await botSays(pull, new RegExp(bob.url())), 'runs')).toBe(bob.url());

    const carol = await rig.visit('carol', '/');
    await expectTheAuditTrail(carol, repo.id, await pull.head());
  }, 600_000);
}

async function expectThePlan(page) {
  await expectText(region(page, 'Summary'), '3 to add 0 to change 2 to destroy');
  await expectText(region(page, 'Destroy'), 'terraform_data.database');
  await expectText(region(page, 'Replace'), /triggers_replace "v1" "v2" forces replacement/);
  await expectText(region(page, 'Create'), /input sensitive value/);
  await expectText(region(page, 'Create'), /id known after apply/);
  expect(await page.content()).not.toContain(SECRET);

  await page.getByLabel('Search resources').fill('rollout');
  await expectSoon(() => page.locator('.address').allInnerTexts(), ['terraform_data.rollout']);

  await page.getByRole('tab', { name: 'Raw output' }).click();
  await expectText(page.getByRole('log'), 'Plan: 3 to add, 0 to change, 2 to destroy.');
  expect(await page.content()).not.toContain(SECRET);
}

async function expectNoOwnApproval(page) {
  const gate = region(page, 'Gate');
  await expectText(gate, /Needs approval.*0 of 1 approval/);
  await expectText(page.locator('#why-not'), /author|your own|opened/i);
  expect(await button(gate, 'Approve').isDisabled()).toBe(true);
  expect(await button(gate, 'Apply').isDisabled()).toBe(true);

  // The disabled button is a courtesy; the server must refuse what it would have sent.
  const [action, { approvals }] = await page.evaluate(async () => {
    const call = async (path, init?) => (await fetch(`api/v1/${path}`, init)).json();
    const headers = { 'X-CSRF-Token': (await call('session')).csrfToken };
    const plan = location.pathname.slice(1);
    return [await call(`${plan}/approve`, { method: 'POST', headers }), await call(`${plan}/gate`)];
  });
  expect(action.status).toBe('refused');
  expect(approvals.approvers).toEqual([]);
}

async function approveAndConfirm(page) {
  await button(page, 'Approve').click();
  await expectText(region(page, 'Gate'), /Ready to apply.*1 of 1 approval bob/);
  await button(page, 'Apply').click();
  const dialog = page.getByRole('dialog');
  await expectText(dialog, '2 resources will be destroyed');
  await expectText(dialog, 'terraform_data.database deleted for good');
  await expectText(dialog, 'terraform_data.server replaced by a new one');
  await button(dialog, 'Apply and destroy 2 resources').click();
}

async function expectTheLiveLog(page, [first, second]) {
  const log = page.getByRole('log');
  const steps = async () => (await log.innerText()).match(/(?<=\(local-exec\): step )\d/g);
  await expectText(heading(page), 'Apply of prod');
  await first.reached();
  await expectSoon(steps, ['1']);
  await expectText(region(page, 'Progress'), 'terraform_data.rollout Running');
  await expectUsable(page);

  await page.context().setOffline(true);
  await expectText(page.getByRole('banner'), 'Reconnecting');
  first.release();
  await second.reached();
  expect(await steps()).toEqual(['1']);
  await page.context().setOffline(false);
  await expectSoon(steps, ['1', '2']);
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });

  second.release();
  await expectText(log, 'Apply complete! Resources: 3 added, 0 changed, 2 destroyed.');
  await expectText(main(page), 'Apply of prod Applied');
  await expectText(region(page, 'Progress'), '4 of 4 done');
  await page.getByLabel('Search the log').fill('local-exec): step');
  await expectText(region(page, 'Log'), '1 of 3');
}

async function expectTheAuditTrail(page, repoId, commit) {
  await link(page, 'Audit').click();
  await expectText(main(page), 'The chain is intact');
  const form = page.getByRole('search');
  await form.getByLabel('Actor').fill('bob');
  await form.getByLabel('Repository').selectOption(repoId);
  await form.getByLabel('Project').fill('prod');
  await form.getByLabel('Action').selectOption('apply.start');
  await button(form, 'Filter').click();
  const rows = page.getByRole('table', { name: 'Audit events' }).locator('tbody tr');
  await expectSoon(() => rows.count(), 1);
  await expectText(rows, 'bob via console apply.start ok');

  await button(page, 'Export').click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: 'Matching events as CSV' }).click(),
  ]);
  const [, ...records] = (await readFile(await download.path(), 'utf8')).trim().split('\r\n');
  expect(records).toEqual([expect.stringContaining('"bob","console","apply.start","ok"')]);

  await link(rows, 'Whole story').click();
  await expectText(
    page.getByRole('list', { name: 'Who did what' }),
    'Opened by alice Pushed by alice Planned by planlock Approved by bob Applied by bob',
  );
  await expectText(main(page), `commit ${commit}`);
  await expectText(
    region(page, 'Events'),
    /plan\.publish.*approval\.give.*apply\.start.*apply\.finish applied/,
  );
}
