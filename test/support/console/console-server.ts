import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { API_SECRET, PlanlockProcess, type ServerOptions } from '../e2e/planlock-process.js';
import type { GiteaDriver } from '../forge/gitea/gitea-driver.js';
import type { ForgeRig, User } from '../forge/index.js';
import { ApiClient } from './api-client.js';
import { consentAtGitea } from './gitea-consent.js';
import { HttpBrowser, locationOf } from './http-browser.js';
import { type OidcPerson, type OidcRig, startOidcRig } from './oidc-rig.js';

export interface ConsoleOptions extends ServerOptions {
  /** The path of `--atlantis-url`, such as `/planlock`. */
  prefix?: string;
  /** Starts an OpenID provider too, which knows these people by their login. */
  oidcPeople?: Record<string, OidcPerson>;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** A Planlock that people sign in to through the rig's Gitea. Its port outlives restarts. */
export class ConsoleServer {
  private constructor(
    private readonly rig: ForgeRig<GiteaDriver>,
    readonly server: PlanlockProcess,
    /** `--atlantis-url`. */
    readonly url: string,
    readonly oidc: OidcRig | null,
  ) {}

  static async start(rig: ForgeRig<GiteaDriver>, options: ConsoleOptions = {}) {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}${options.prefix ?? ''}`;
    const app = await rig.driver.admin.createOAuthApp(`${url}/auth/gitea/callback`);
    const oidc = options.oidcPeople ? await startOidcRig(url, options.oidcPeople) : null;
    const flags = {
      port: String(port),
      'atlantis-url': url,
      'gitea-oauth-client-id': app.clientId,
      'gitea-oauth-client-secret': app.clientSecret,
      ...oidc?.flags,
      ...options.flags,
    };
    const started = new ConsoleServer(
      rig,
      new PlanlockProcess(rig, { ...options, flags }),
      url,
      oidc,
    );
    await started.server.start().catch(async (error) => {
      await started.destroy();
      throw error;
    });
    return started;
  }

  /** Goes through Gitea or the provider, and stops before the last step, the visit to `callback`. */
  async beginSignIn(via: 'gitea' | 'oidc', user: string, next = '') {
    const browser = new HttpBrowser();
    const query = next && `?next=${encodeURIComponent(next)}`;
    const authorizeUrl = locationOf(await browser.fetch(`${this.url}/auth/${via}${query}`));
    const callback = await (via === 'gitea'
      ? consentAtGitea(authorizeUrl, this.rig.driver.users[user])
      : this.oidc!.consent(authorizeUrl, user));
    return { browser, authorizeUrl, callback };
  }

  signIn(user: User): Promise<ApiClient> {
    return this.signInThrough('gitea', user);
  }

  signInWithOidc(login: string): Promise<ApiClient> {
    return this.signInThrough('oidc', login);
  }

  async signInWithPassword(username: string, password: string): Promise<ApiClient> {
    const browser = new HttpBrowser();
    const body = JSON.stringify({ username, password });
    await browser.fetch(`${this.url}/auth/password`, { method: 'POST', body });
    return ApiClient.ofSession(this.url, browser);
  }

  /** Signed out, unless `headers` say who it is. */
  client(headers: Record<string, string> = {}): ApiClient {
    return new ApiClient(this.url, headers);
  }

  withApiSecret(): ApiClient {
    return this.client({ 'x-atlantis-token': API_SECRET });
  }

  /** Makes a personal token, and calls with it. */
  async withToken(owner: ApiClient, scopes: string[]): Promise<ApiClient> {
    const { body } = await owner.post('tokens', { name: 'test', scopes, expiresInDays: 1 });
    if (!body.secret) throw new Error(`No token was made: ${body.message}`);
    return this.client({ authorization: `Bearer ${body.secret}` });
  }

  async destroy(): Promise<void> {
    await this.server.destroy();
    await this.oidc?.stop();
  }

  private async signInThrough(via: 'gitea' | 'oidc', user: string): Promise<ApiClient> {
    const { browser, callback } = await this.beginSignIn(via, user);
    const reply = await browser.fetch(callback);
    if (reply.status !== 302) throw new Error(`${await reply.text()}\n${this.server.log}`);
    return ApiClient.ofSession(this.url, browser);
  }
}
