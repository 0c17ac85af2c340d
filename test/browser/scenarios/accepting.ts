import { expect, it } from 'vitest';
import type { BrowserRig } from '../../support/browser/browser-rig.js';
import { button, link, main, region } from '../../support/browser/controls.js';
import { expectText, expectUsable } from '../../support/browser/expectations.js';
import { linkIn, plannedPull, resourceRunning } from '../../support/browser/pulls.js';
import { approveAndApply, ask, replanned } from '../../support/e2e/conversation.js';
import { applied } from '../../support/e2e/gate.js';
import { valueProject } from '../../support/e2e/terraform.js';

async function storyOf(rig: BrowserRig, pull) {
  const run = linkIn(await applied(pull), 'runs');
  return rig.visit('carol', run.replace('/runs/', '/audit/applies/'));
}

export function accepting(rig: BrowserRig) {
  it('takes a tick for each hazard, even after a review, and tells who accepted', async () => {
    const { pull } = await plannedPull(rig.forge, { 'strict/main.tf': valueProject('one') });
    await approveAndApply(pull);
    const comment = await replanned(pull, () =>
      pull.push({ 'strict/main.tf': resourceRunning('script', 'true') }),
    );
    await ask(pull, 'atlantis approve', 'bob');
    const page = await rig.visit('bob', '/');
    await link(region(page, 'Waiting for you'), /^strict/).click();
    const gate = region(page, 'Gate');
    const approve = button(gate, 'Approve');

    await expectText(gate, /Needs approval.*Not accepted.*1 of 1 approval bob/);
    expect(page.url()).toBe(linkIn(comment, 'plans'));
    expect(await gate.getByRole('checkbox').count()).toBe(2);
    expect(await gate.getByRole('checkbox', { checked: true }).count()).toBe(0);
    await expectUsable(page);
    await gate.getByLabel('Resources are destroyed').check();
    expect(await approve.isDisabled()).toBe(true);
    await gate.getByLabel('New code runs').check();
    await approve.click();

    await expectText(gate, /Ready to apply.*No hazard is blocked or left to accept/);
    await expectText(region(page, 'New code runs'), 'Accepted');
    expect(await gate.getByRole('checkbox').count()).toBe(0);
    expect(await approve.isDisabled()).toBe(true);
    await expectText(
      region(await storyOf(rig, pull), 'Accepted'),
      'destroy accepted by bob runs-code accepted by bob',
    );
  }, 600_000);

  it('lets only an owner approve a failed policy, and tells who did', async () => {
    const { pull, planUrl } = await plannedPull(rig.forge, {
      'named/main.tf': 'resource "terraform_data" "forbidden" {}\n',
    });
    await ask(pull, 'atlantis approve', 'bob');
    const bob = await rig.visit('bob', planUrl);
    await expectText(
      region(bob, 'Policies'),
      /naming Failed.*<b data-injected>terraform_data.forbidden<.*0 of 1 approval.*Only an owner/,
    );
    await expectText(region(bob, 'Gate'), 'Blocked by a policy');
    expect(await button(bob, 'Approve policy set').count()).toBe(0);
    await expectUsable(bob);
    const api = await rig.planlock.signIn('bob');
    const { body } = await api.post(`${new URL(planUrl).pathname}/approve-policies`);
    expect(body).toMatchObject({
      status: 'refused',
      messages: [expect.stringContaining('not one of its owners')],
    });

    const carol = await rig.visit('carol', planUrl);
    await button(carol, 'Approve policy set').click();
    await button(carol, 'Approve as an owner').click();

    await expectText(
      region(carol, 'Policies'),
      /Failed, approved.*1 of 1 approval by its owners carol/,
    );
    await expectText(region(carol, 'Gate'), /Ready to apply.*No policy objects/);
    const story = await storyOf(rig, pull);
    await expectText(region(story, 'Policies'), 'naming Failed approved by carol');
    await expectText(main(story), 'policy.approve');
    await expectUsable(story);
  });
}
