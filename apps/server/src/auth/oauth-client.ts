import { allowInsecureRequests, Configuration, type TokenEndpointResponse } from 'openid-client';
import type { OAuthClient } from '#config/sign-in-settings';
import type { OAuthServer } from '#forge/forge-users';

export const OAUTH_TIMEOUT_SECONDS = 10;

/** What a forge gave in return for a user's consent. */
export interface Grant {
  accessToken: string;
  refreshToken: string | null;
}

export function grantOf(tokens: TokenEndpointResponse, before?: Grant): Grant {
  return {
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token ?? before?.refreshToken ?? null,
  };
}

export function forgeOAuthClient(server: OAuthServer, client: OAuthClient): Configuration {
  const metadata = {
    issuer: server.issuer,
    authorization_endpoint: server.authorizationUrl,
    token_endpoint: server.tokenUrl,
  };
  const configuration = new Configuration(metadata, client.clientId, client.clientSecret);
  configuration.timeout = OAUTH_TIMEOUT_SECONDS;
  // The operator chose this address, and the bot's token travels the same way.
  if (server.tokenUrl.startsWith('http:')) allowInsecureRequests(configuration);
  return configuration;
}
