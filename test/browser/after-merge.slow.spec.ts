import { afterAll, beforeAll, expect, it } from 'vitest';
import { BrowserRig } from '../support/browser/browser-rig.js';
import { button, main } from '../support/browser/controls.js';
import { expectUsable, expectText } from '../support/browser/expectations.js';
import { linkIn } from '../support/browser/pulls.js';
import { botSays, planned, replanned } from '../support/e2e/conversation.js';
import { applied } from '../support/e2e/gate.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startReceiver } from '../support/receiver.js';

const rig = new BrowserRig();
let receiver;

beforeAll(async () => {
  receiver = await startReceiver((_seen, response) => response.end());
  const repo = {
    id: '/.*/',
    managed_state: true,
    pre_workflow_hooks: [{ run: 'cp late/extra.txt late/extra.tf', commands: 'plan' }],
    rules: [{ dir: 'late', apply_when: 'after_merge' }],
  };
  const flags = {
    'checkout-strategy': 'branch',
    'default-tf-distribution': 'terraform',
    webhooks: JSON.stringify([{ event: 'unapplied', kind: 'http', url: `${receiver.url}/in` }]),
  };
  await rig.start({ repos: JSON.stringify({ repos: [repo] }), flags });
});

afterAll(async () => {
  await rig.stop();
  receiver?.close();
});

it(
  'shows and announces an unapplied merge, and takes its approval in the console',
  { timeout: 400_000 },
  async () => {
    const repo = await rig.forge.createRepo({
      'late/extra.txt': 'resource "terraform_data" "made" {}\n',
    });
    const pull = await repo.openPull({
      files: { 'early/main.tf': valueProject('early'), 'late/main.tf': valueProject('late') },
    });
    await planned(pull);

    const plan = await replanned(pull, () => pull.merge());

    expect(plan).toContain('terraform_data.made');
    const page = await rig.visit('bob', '/');
    await expectText(main(page), /Merged, not applied/);
    await page.goto(linkIn(plan.slice(plan.search(/^### .*late/m)), 'plans'));
    await button(page, 'Approve').click();
    await botSays(pull, /^## Applied 1 of 1/);
    await page.getByRole('link', { name: /#1/ }).first().click();
    await expectText(main(page), /Merged, but not yet applied/);
    await expectUsable(page);
    expect(receiver.at('/in').map(({ body }) => JSON.parse(body))).toMatchObject([
      { pull: 1, path: 'early', merged_by: 'alice', commit: await repo.head() },
    ]);

    await pull.comment('atlantis approve', 'bob');
    await botSays(pull, /^### Approval by.*`early`/s);
    await applied(pull);
    await botSays(pull, /^\*\*Done\./);
  },
);
