import type { Browser, Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { ConsoleServer, type ConsoleOptions } from '../console/console-server.js';
import { startGiteaRig, type User } from '../forge/index.js';
import { PATIENCE_MS } from './expectations.js';
import { launchChromium } from './launch.js';
import { watchForTrouble } from './watch.js';

interface VisitOptions {
  /** Another server's address. */
  at?: string;
  /** Console errors that the test brings about itself. */
  expectedErrors?: RegExp;
}

/** One Gitea, one server and one Chromium, for many tests. */
export class BrowserRig {
  forge!: Awaited<ReturnType<typeof startGiteaRig>>;
  planlock!: ConsoleServer;
  browser!: Browser;
  private readonly sessions = new Map<User, Map<string, string>>();

  async start(options: ConsoleOptions): Promise<void> {
    this.browser = await launchChromium();
    this.forge = await startGiteaRig();
    this.planlock = await ConsoleServer.start(this.forge, options);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    await this.planlock?.destroy();
    await this.forge?.stop();
  }

  /**
   * Opens a path or an address in a window of its own, signed in already unless `user` is null.
   * The test fails on any CSP violation, console error or request to another host in that window.
   */
  async visit(user: User | null, path: string, options: VisitOptions = {}): Promise<Page> {
    const { at = this.planlock.url, expectedErrors } = options;
    const context = await this.newContext(user);
    const trouble = await watchForTrouble(context, at);
    onTestFinished(async () => {
      const unexpected = trouble.filter((line) => !expectedErrors?.test(line));
      await context.close();
      if (unexpected.length > 0) throw new Error(unexpected.join('\n'));
    });
    const page = await context.newPage();
    await page.goto(path.startsWith('/') ? at + path : path);
    return page;
  }

  async newContext(user: User | null) {
    const context = await this.browser.newContext({ viewport: { width: 1280, height: 900 } });
    context.setDefaultTimeout(PATIENCE_MS);
    if (user === null) return context;
    const cookies = this.sessions.get(user) ?? (await this.planlock.signIn(user)).browser.cookies;
    this.sessions.set(user, cookies);
    const { url } = this.planlock;
    await context.addCookies(Array.from(cookies, ([name, value]) => ({ name, value, url })));
    return context;
  }

  /** A second server takes the webhooks; this ends it with the test, and gives them back. */
  endWithTest(other: { destroy(): Promise<void> }): void {
    onTestFinished(async () => {
      await other.destroy();
      this.forge.webhooks.sendTo(`${this.planlock.server.url}/events`);
    });
  }
}
