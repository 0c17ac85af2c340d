import type { z } from 'zod';
import { API_PREFIX, ENDPOINTS } from '#api/endpoints';
import { UserError } from '#core/errors';

const MOST_REDIRECTS = 10;
const TIMEOUT_MS = 60_000;

/** Someone in Planlock's console, with a browser's cookies. Both servers are on one host. */
export class ConsoleUser {
  private readonly cookies = new Map<string, string>();
  private csrfToken = '';

  private constructor(private readonly url: string) {}

  /** Fills in Gitea's login form and its question for consent, as a person would. */
  static async signIn(url: string, user: { name: string; password: string }) {
    const browser = new ConsoleUser(url);
    const login = await browser.visit(`${url}/auth/gitea`);
    const fields = { user_name: user.name, password: user.password };
    const consent = await browser.submit(login, '/user/login', fields);
    await browser.submit(consent, '/login/oauth/grant', { granted: 'true' });
    const { csrfToken } = await browser.get('session', ENDPOINTS.getSession.response);
    if (!csrfToken) throw new UserError(`${user.name} could not sign in to the console.`);
    browser.csrfToken = csrfToken;
    return browser;
  }

  get<T>(path: string, reply: z.ZodType<T>): Promise<T> {
    return this.call(path, reply, {});
  }

  post<T>(path: string, reply: z.ZodType<T>, body: object = {}): Promise<T> {
    return this.call(path, reply, { method: 'POST', body: JSON.stringify(body) });
  }

  private async call<T>(path: string, schema: z.ZodType<T>, init: RequestInit): Promise<T> {
    const headers = {
      'content-type': 'application/json',
      'x-csrf-token': this.csrfToken,
      origin: this.url,
    };
    const reply = await this.fetch(`${this.url}/${API_PREFIX}/${path}`, init, headers);
    if (reply.ok) return schema.parse(await reply.json());
    throw new UserError(`Planlock answered ${reply.status} to ${path}: ${await reply.text()}`);
  }

  private submit(page: Page, action: string, fields: Record<string, string>): Promise<Page> {
    const body = new URLSearchParams(fields);
    const hidden = page.html.matchAll(/<input type="hidden" name="([^"]+)" value="([^"]*)"/g);
    for (const [, name = '', value = ''] of hidden) body.set(name, value);
    return this.visit(new URL(action, page.url).href, { method: 'POST', body });
  }

  private async visit(url: string, init: RequestInit = {}, redirects = 0): Promise<Page> {
    const reply = await this.fetch(url, init);
    const [html, next] = [await reply.text(), reply.headers.get('location')];
    if (next === null || redirects === MOST_REDIRECTS) return { url, html };
    return this.visit(new URL(next, url).href, {}, redirects + 1);
  }

  private async fetch(url: string, init: RequestInit, headers: Record<string, string> = {}) {
    const cookie = Array.from(this.cookies, (pair) => pair.join('=')).join('; ');
    const reply = await fetch(url, {
      ...init,
      headers: { ...headers, cookie },
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    for (const line of reply.headers.getSetCookie()) {
      const [, name = '', value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return reply;
  }
}

interface Page {
  url: string;
  html: string;
}
