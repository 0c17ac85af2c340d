import * as oidc from 'openid-client';
import type { OidcSettings } from '#config/sign-in-settings';
import { OAUTH_TIMEOUT_SECONDS } from '../auth/oauth-client.js';
import { identityFromClaims } from './oidc-claims.js';
import type { Provider } from './provider.js';

function discover({ issuer, clientId, clientSecret }: OidcSettings): Promise<oidc.Configuration> {
  const authenticate: oidc.ClientAuth = (server, ...rest) => {
    const posts = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (posts ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(clientSecret)(server, ...rest);
  };
  return oidc.discovery(new URL(issuer), clientId, clientSecret, authenticate, {
    timeout: OAUTH_TIMEOUT_SECONDS,
    execute: issuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [],
  });
}

export function oidcProvider(settings: OidcSettings): Provider {
  let discovered: oidc.Configuration | undefined;
  // Not at start: plans must go on while the provider is down.
  const client = async () => (discovered ??= await discover(settings));
  return {
    id: 'oidc',
    label: 'single sign-on',
    scopes: settings.scopes,
    client,
    async identify(tokens) {
      const claims = tokens.claims();
      if (!claims) throw new Error('The provider sent no ID token.');
      const configuration = await client();
      const isComplete = settings.userClaim in claims && settings.groupsClaim in claims;
      const more =
        !isComplete && configuration.serverMetadata().userinfo_endpoint
          ? await oidc.fetchUserInfo(configuration, tokens.access_token, claims.sub)
          : {};
      return { identity: identityFromClaims({ ...more, ...claims }, settings), grant: null };
    },
  };
}
