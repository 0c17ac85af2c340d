import type { BrowserRig } from '../support/browser/browser-rig.js';

const SAMPLES = 5;

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The first time, and the median of those after it. */
export async function sample(measure: () => Promise<number>) {
  const first = await measure();
  const later: number[] = [];
  while (later.length < SAMPLES) later.push(await measure());
  return { first, median: median(later) };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** From the start of navigation, with an empty browser cache, to the frame that shows `selector`. */
export async function timeToContent(rig: BrowserRig, url: string, selector: string) {
  const context = await rig.newContext('carol');
  await context.addInitScript((wanted) => {
    const look = () => {
      if (!document.querySelector(wanted)) requestAnimationFrame(look);
      // A timer set in a frame's callback fires once that frame is painted.
      else setTimeout(() => Object.assign(window, { shownAt: performance.now() }));
    };
    requestAnimationFrame(look);
  }, selector);
  const page = await context.newPage();
  await page.goto(url, { waitUntil: 'commit' });
  const shownAt = await page.waitForFunction(() => (window as any).shownAt, null, { polling: 100 });
  const ms: number = await shownAt.jsonValue();
  await context.close();
  return ms;
}

/** The slowest answer to a small request, sent again and again while `work` runs. */
export async function longestWaitDuring(work: Promise<unknown>, request: () => Promise<unknown>) {
  const state = { working: true, longest: 0 };
  const ended = work.finally(() => (state.working = false));
  while (state.working) state.longest = Math.max(state.longest, await timed(request));
  await ended;
  return state.longest;
}
