import type { Request, Response } from 'express';
import { randomNonce, randomState } from 'openid-client';
import { Strategy } from 'openid-client/passport';
import passport from 'passport';
import type { Provider, Tokens } from './provider.js';

/**
 * One leg of the authorization code flow, with PKCE and state. Without an `answer` it sends the
 * browser to the provider. Resolves with null unless the provider's answer was a valid consent.
 */
export async function runCodeFlow(
  provider: Provider,
  { publicUrl, answer = '' }: { publicUrl: string; answer?: string },
  request: Request,
  response: Response,
): Promise<Tokens | null> {
  const callbackURL = `${publicUrl}/auth/${provider.id}/callback`;
  const { scopes } = provider;
  const options = {
    config: await provider.client(),
    callbackURL,
    sessionKey: `flow:${provider.id}`,
    ...(scopes.length > 0 && { scope: scopes.join(' ') }),
  };
  const strategy = new Strategy(options, (tokens, done) => done(null, tokens));
  // Never from the Host header, which a proxy or a client may have changed.
  strategy.currentUrl = () => new URL(`${callbackURL}${answer}`);
  strategy.authorizationRequestParams = () => ({
    state: randomState(),
    ...(scopes.includes('openid') && { nonce: randomNonce() }),
  });
  return new Promise((resolve, reject) => {
    response.once('close', () => resolve(null));
    const done = (error: unknown, tokens?: Tokens | false) =>
      error ? reject(error) : resolve(tokens || null);
    passport.authenticate(strategy, { session: false }, done)(request, response, reject);
  });
}
