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
import { expectText, expectUsable } from '../../support/browser/expectations.js';
import { plannedPull } from '../../support/browser/pulls.js';
import { ConsoleServer } from '../../support/console/console-server.js';
import { PlanlockProcess } from '../../support/e2e/planlock-process.js';
import { valueProject } from '../../support/e2e/terraform.js';

const FILES = { 'app/main.tf': valueProject('one') };

export function signingIn(rig: BrowserRig) {
  async function signInWithOidc(login, path) {
    const page = await rig.visit(null, path);
    await page.locator('a[href*="/auth/oidc"]').click();
    await page.getByLabel('Login').fill(login);
    await button(page, 'Sign in').click();
    return page;
  }

  it('lets someone from OIDC approve as the forge user they are mapped to', async () => {
    const { planUrl } = await plannedPull(rig.forge, FILES);

    const page = await signInWithOidc('robert', planUrl);
    await button(page, 'Approve').click();

    await expectText(region(page, 'Gate'), '1 of 1 approval bob');
  });

  it('gives an OIDC group its role, until they sign out', async () => {
    const page = await signInWithOidc('ines', '/audit?action=server.start');
    await expectText(page.getByRole('table'), 'planlock via system server.start');

    await button(page, 'Signed in as oidc:ines@example.test').click();
    await page.getByRole('menuitem', { name: 'Sign out' }).click();
    await expectText(heading(page), 'Sign in to Planlock');

    await page.goto(`${rig.planlock.url}/audit`);
    await expectText(heading(page), 'Sign in to Planlock');
  });

  it('takes the shared login after a wrong password, and keeps it from the audit log', async () => {
    const page = await rig.visit(null, '/audit', {
      expectedErrors: /status of 401.*auth\/password/,
    });
    await page.getByLabel('Username').fill('team');
    await page.getByLabel('Password').fill('wrong');
    await button(page, 'Sign in').click();
    await expectText(page.getByRole('alert'), 'Sign-in failed');
    await expectUsable(page);

    await page.getByLabel('Password').fill('password-of-the-tests');
    await button(page, 'Sign in').click();

    await expectText(main(page), 'This page needs the auditor role');
  });

  it('works below a path prefix, and asks for nothing outside it', async () => {
    const prefixed = await ConsoleServer.start(rig.forge, { prefix: '/tools/planlock' });
    rig.endWithTest(prefixed);
    const { planUrl } = await plannedPull(rig.forge, FILES);

    const page = await rig.visit(null, planUrl, { at: prefixed.url });
    await signInAtGitea(page, rig.forge.driver.users.bob);
    await button(page, 'Approve').click();
    await expectText(region(page, 'Gate'), '1 of 1 approval bob');
    expect(page.url()).toBe(planUrl);

    await link(page, 'Locks').click();
    await page.reload();
    await expectText(main(page), '#1 A change');
    expect(page.url()).toBe(`${prefixed.url}/locks`);
  });

  it('says how to set up sign-in where there is none', async () => {
    const bare = new PlanlockProcess(rig.forge);
    rig.endWithTest(bare);
    await bare.start();

    const page = await rig.visit(null, '/', { at: bare.url });

    await expectText(heading(page), 'Set up sign-in');
    await expectText(main(page), '--gh-oauth-client-id');
    await expectUsable(page);
  });
}
