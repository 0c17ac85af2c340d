import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { HttpBrowser, locationOf } from './http-browser.js';

const CLIENT = { client_id: 'planlock', client_secret: 'oidc-secret-of-the-tests' };

/** Claims. By default `email` is `LOGIN@example.test`, and verified. */
export interface OidcPerson {
  groups?: string[];
  email?: string;
  email_verified?: boolean;
}

export type OidcRig = Awaited<ReturnType<typeof startOidcRig>>;

// The provider's own development pages load a font from another host.
const LOGIN_PAGE = `<!doctype html><title>Provider</title><form method="post">
<label>Login <input name="login"></label><button>Sign in</button></form>`;

/** A real OpenID provider on loopback. `people` may be changed while it runs. */
export async function startOidcRig(publicUrl: string, people: Record<string, OidcPerson>) {
  const { default: Provider } = await import('oidc-provider');
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [`${publicUrl}/auth/oidc/callback`] }],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['cookie-key-of-the-tests'] },
    claims: { email: ['email', 'email_verified'], groups: ['groups'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.test`, email_verified: true, ...people[sub] }),
    }),
  });

  async function interact(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    const accountId = new URLSearchParams(await text(request)).get('login') ?? '';
    if (!(accountId in people)) {
      return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE);
    }
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  const handle = provider.callback();
  server.on('request', (request, response) => {
    const handler = request.url?.startsWith('/interaction/') ? interact : handle;
    handler(request, response).catch((error) => response.writeHead(500).end(String(error)));
  });

  return {
    issuer,
    people,
    flags: {
      'oidc-issuer': issuer,
      'oidc-client-id': CLIENT.client_id,
      'oidc-client-secret': CLIENT.client_secret,
    },
    /** Gives the address that the provider sends the person back to. */
    async consent(authorizeUrl: string, login: string): Promise<string> {
      const browser = new HttpBrowser();
      const page = locationOf(await browser.fetch(authorizeUrl));
      return locationOf(await browser.fetch(locationOf(await browser.submit(page, '', { login }))));
    },
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}
