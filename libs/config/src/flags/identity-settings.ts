import { usesIdentities } from '../repos/credentials.js';
import type { ServerRepoConfig } from '../settings.js';
import type { FlagValues } from './flag-values.js';

export function readIdentityIssuer(
  values: FlagValues,
  publicUrl: string | null,
  config: ServerRepoConfig,
): string | null {
  const issuer = values.isGiven('identity-issuer') ? values.url('identity-issuer') : publicUrl;
  if (issuer === null && usesIdentities(config)) {
    values.refuse(
      'identity-issuer',
      'or `--atlantis-url` is needed, as a rule has `aws`, `gcp`, `azure` or `oidc` credentials. Give the address at which the cloud reaches this server.',
    );
  }
  return issuer;
}
