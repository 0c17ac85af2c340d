import type { OAuthClient } from '#config/sign-in-settings';
import type { ForgeUsers } from '#forge/forge-users';
import { forgeOAuthClient, grantOf } from '../auth/oauth-client.js';
import type { Provider } from './provider.js';

export function forgeProvider(forge: ForgeUsers, client: OAuthClient): Provider {
  const { id, label, scopes } = forge.oauth;
  return {
    id,
    label,
    scopes,
    client: async () => forgeOAuthClient(forge.oauth, client),
    async identify(tokens) {
      const user = await forge.identify(tokens.access_token);
      return { identity: { via: 'forge', host: forge.host, ...user }, grant: grantOf(tokens) };
    },
  };
}
