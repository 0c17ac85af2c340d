import type { Locator, Page } from 'playwright-core';
import { expect } from 'vitest';

const MOST_TAB_STOPS = 80;

export const button = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole('button', { name, exact: true });

export const link = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole('link', { name });

export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

export const main = (page: Page) => page.getByRole('main');

export const heading = (page: Page) => page.getByRole('heading', { level: 1 });

export async function signInAtGitea(page: Page, user: { name: string; password: string }) {
  await link(page, 'Sign in with Gitea').click();
  await page.locator('[name="user_name"]').fill(user.name);
  await page.locator('[name="password"]').fill(user.password);
  await button(page, 'Sign In').click();
  const consent = button(page, 'Authorize Application');
  const signedIn = button(page, `Signed in as ${user.name}`);
  await consent.or(signedIn).waitFor();
  if (await consent.isVisible()) await consent.click();
  await signedIn.waitFor();
}

export async function confirmWithReason(page: Page, confirm: string, reason: string) {
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Reason').waitFor();
  expect(await button(dialog, confirm).isDisabled(), 'disabled without a reason').toBe(true);
  await dialog.getByLabel('Reason').fill(reason);
  await button(dialog, confirm).click();
  await dialog.waitFor({ state: 'detached' });
}

/** Reaches the control with Tab, sees that its focus shows, and presses Enter. */
export async function pressByKeyboard(control: Locator): Promise<void> {
  const page = control.page();
  await control.and(page.locator(':not(:disabled)')).waitFor();
  for (let stop = 0; stop < MOST_TAB_STOPS; stop++) {
    await page.keyboard.press('Tab');
    const outline = await control.evaluate(
      (element) => element === document.activeElement && getComputedStyle(element).outlineStyle,
    );
    if (outline === false) continue;
    expect(outline, `the focus ring of ${control}`).not.toBe('none');
    return page.keyboard.press('Enter');
  }
  throw new Error(`Tab never reaches ${control}.`);
}
