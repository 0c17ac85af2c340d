import { expect, it, onTestFinished } from 'vitest';
import type { BrowserRig } from '../../support/browser/browser-rig.js';
import { button, confirmWithReason, link, main, region } from '../../support/browser/controls.js';
import { expectText } from '../../support/browser/expectations.js';
import { plannedPull } from '../../support/browser/pulls.js';
import { ask, botSays, planned } from '../../support/e2e/conversation.js';
import { valueProject } from '../../support/e2e/terraform.js';

export function administering(rig: BrowserRig) {
  async function expectAudited(action, reason) {
    const events = await rig.planlock.server.auditEvents();
    const byCarol = events.filter(({ actor, source }) => actor === 'carol' && source === 'console');
    expect(byCarol).toContainEqual(
      expect.objectContaining({ action, details: expect.objectContaining({ reason }) }),
    );
  }

  it('freezes and unfreezes applies, each with a reason', async () => {
    const { pull, planUrl } = await plannedPull(rig.forge, { 'app/main.tf': valueProject('one') });
    await ask(pull, 'atlantis approve', 'bob');
    const carol = await rig.visit('carol', '/locks');
    // The other tests share this server, also after a failure here.
    const admin = await rig.planlock.signIn('carol');
    onTestFinished(async () => {
      await admin.put('freeze', { frozen: false, reason: 'The end' });
    });

    await button(carol, 'Freeze applies').click();
    await confirmWithReason(carol, 'Freeze', 'Incident 42');

    const bob = await rig.visit('bob', planUrl);
    await expectText(bob.getByRole('banner'), 'Applies are frozen: Incident 42 (carol');
    await expectText(region(bob, 'Gate'), /Blocked by 1 check.*frozen/);
    expect(await button(bob, 'Apply').isDisabled()).toBe(true);

    await button(carol, 'Unfreeze applies').click();
    await confirmWithReason(carol, 'Unfreeze', 'All clear');

    // Without a reload: the checklist is live.
    await expectText(region(bob, 'Gate'), 'Ready to apply');
    await expectAudited('freeze.set', 'Incident 42');
    await expectAudited('freeze.lift', 'All clear');
  });

  it('unlocks with a reason, and the lock goes to the next in line', async () => {
    const { repo, pull } = await plannedPull(rig.forge, { 'held/main.tf': valueProject('one') });
    await planned(await repo.openPull({ files: { 'held/main.tf': valueProject('two') } }));
    const lockOn = (page) => page.getByRole('listitem').filter({ has: link(page, /^held$/) });

    const bob = await rig.visit('bob', '/locks');
    await expectText(lockOn(bob), /#1 A change by alice, locked.*#2 A change by alice, waiting/);
    expect(await main(bob).getByRole('button').count()).toBe(0);

    const carol = await rig.visit('carol', '/locks');
    await button(carol, 'Unlock held').click();
    await confirmWithReason(carol, 'Unlock', 'Alice is away');

    await expectText(lockOn(carol), '#2 A change by alice, locked');
    expect(await botSays(pull, /Alice is away/)).toContain('carol');
    await expectAudited('command', 'Alice is away');
  });
}
