import axe from 'axe-core';
import type { Locator, Page } from 'playwright-core';
import { expect } from 'vitest';

export const PATIENCE_MS = 60_000;

const POLLING = { timeout: PATIENCE_MS, interval: 50 };

/** Waits until the element shows the text, however it is laid out. */
export async function expectText(locator: Locator, expected: string | RegExp): Promise<void> {
  const read = async () => (await locator.allInnerTexts()).join(' ').replaceAll(/\s+/g, ' ');
  await expect.poll(read, POLLING).toMatch(expected);
}

export async function expectSoon(probe: () => unknown, expected: unknown): Promise<void> {
  await expect.poll(probe, POLLING).toEqual(expected);
}

/** Nothing is loading, and no colour is halfway through a transition. */
export async function settled(page: Page): Promise<void> {
  await expectSoon(() => page.locator('[aria-label^="Loading"], [aria-busy="true"]').count(), 0);
  await page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const ending = document
      .getAnimations()
      .filter(({ effect }) => effect?.getComputedTiming().endTime !== Infinity);
    await Promise.allSettled(ending.map(({ finished }) => finished));
  });
}

async function seriousAxeFindings(page: Page): Promise<string[]> {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    (window as any).axe.run({ resultTypes: ['violations'], preload: false }),
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

function sidewaysOverflow(page: Page): Promise<number> {
  return page.evaluate(() => {
    const boxes = [document.documentElement, ...document.querySelectorAll('[role="dialog"]')];
    return Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth));
  });
}

/** Checks the page as it stands: with axe in light and dark, and at the width of a small phone. */
export async function expectUsable(page: Page): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expectSoon(
      () => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme),
      colorScheme,
    );
    await settled(page);
    expect.soft(await seriousAxeFindings(page), `axe, ${colorScheme}`).toEqual([]);
  }
  const desktop = page.viewportSize()!;
  await page.setViewportSize({ width: 360, height: 740 });
  await settled(page);
  expect.soft(await sidewaysOverflow(page), 'pixels too wide for a phone').toBe(0);
  await page.setViewportSize(desktop);
}
