import { expect, it } from 'vitest';
import type { BrowserRig } from '../../support/browser/browser-rig.js';
import { button, link, main, pressByKeyboard, region } from '../../support/browser/controls.js';
import { expectText } from '../../support/browser/expectations.js';
import { linkIn, plannedPull } from '../../support/browser/pulls.js';
import { ask, replanned } from '../../support/e2e/conversation.js';
import { valueProject } from '../../support/e2e/terraform.js';

/** Holds back the page's reads, as a slow network would, so that it keeps showing what it has. */
async function holdReads(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route('**/api/v1/plans/**', async (route) => {
    if (route.request().method() === 'GET') await released;
    await route.continue();
  });
  return release;
}

export function approving(rig: BrowserRig) {
  it('refuses a click on a plan that has been replaced', async () => {
    const { repo, pull, planUrl } = await plannedPull(rig.forge, {
      'app/main.tf': valueProject('seen'),
    });
    await ask(pull, 'atlantis approve', 'bob');
    const [bob, carol] = [await rig.visit('bob', planUrl), await rig.visit('carol', planUrl)];
    await button(bob, 'Apply').click();
    await expectText(region(carol, 'Gate'), 'Ready to apply');
    const releases = [await holdReads(bob), await holdReads(carol)];

    const comment = await replanned(pull, () =>
      pull.push({ 'app/main.tf': valueProject('unseen') }),
    );
    // Now only the plan's id stands between the click and an apply.
    await ask(pull, 'atlantis approve', 'bob');
    await button(bob, 'Apply this plan').click();
    await button(carol, 'Approve').click();

    await expectText(bob.getByRole('alert'), /Apply was refused.*no longer the latest plan/);
    await expectText(carol.getByRole('alert'), /Approve was refused.*no longer the latest plan/);
    const events = await rig.planlock.server.auditEvents(repo.id);
    expect(events.filter(({ action }) => action === 'apply.start')).toEqual([]);
    expect(events.filter((e) => e.actor === 'carol' && e.outcome !== 'refused')).toEqual([]);

    for (const release of releases) release();
    await link(bob, 'Go to the current plan').click();
    await expectText(region(bob, 'Create'), '"unseen"');
    expect(bob.url()).toBe(linkIn(comment, 'plans'));
  });

  it('approves and applies by keyboard alone', async () => {
    await plannedPull(rig.forge, { 'keys/main.tf': valueProject('one') });
    const page = await rig.visit('bob', '/');

    await pressByKeyboard(link(region(page, 'Waiting for you'), /^keys/));
    await pressByKeyboard(button(page, 'Approve'));
    await pressByKeyboard(button(page, 'Apply'));
    await button(page, 'Go back').and(page.locator(':focus')).waitFor();
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await button(page, 'Apply').and(page.locator(':focus')).waitFor();
    await page.keyboard.press('Enter');
    await pressByKeyboard(button(page, 'Apply this plan'));

    await expectText(main(page), 'Apply of keys Applied');
  });
}
