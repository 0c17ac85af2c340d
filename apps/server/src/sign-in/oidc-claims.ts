import { ForbiddenException } from '@nestjs/common';
import type { OidcSettings } from '#config/sign-in-settings';
import type { Identity } from '../auth/rights.js';

export function identityFromClaims(
  claims: Record<string, unknown> & { sub: string },
  { issuer, userClaim, groupsClaim }: Pick<OidcSettings, 'issuer' | 'userClaim' | 'groupsClaim'>,
): Identity {
  const remedy = 'Whoever runs Planlock can choose another claim with --oidc-user-claim.';
  const name = claims[userClaim];
  if (typeof name !== 'string' || name === '') {
    throw new ForbiddenException(`The provider sent no ${userClaim} claim. ${remedy}`);
  }
  // Otherwise anyone could type in the address of someone who is mapped to a forge user.
  if (userClaim === 'email' && claims['email_verified'] !== true) {
    throw new ForbiddenException(`The provider has not verified your email address. ${remedy}`);
  }
  const groups = [claims[groupsClaim]].flat().filter((group) => typeof group === 'string');
  return { via: 'oidc', issuer, subject: claims.sub, name, groups };
}
