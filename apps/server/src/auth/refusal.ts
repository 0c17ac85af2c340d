import type { Principal } from './principal.js';

type Needed = Principal['permissions'][number];

const NEEDS: Record<Needed, string> = {
  read: 'You have no role here. Ask whoever runs Planlock for one.',
  act: 'This needs the approver role, and a user on the forge.',
  admin: 'This needs the admin role.',
  audit: 'This needs the auditor role.',
  account: 'This needs your own sign-in, in a browser.',
};

/** Null if the caller has the permission. */
export function findRefusal({ permissions, via }: Principal, needed: Needed): string | null {
  if (permissions.includes(needed)) return null;
  if (via === 'api-secret') return 'Here the API secret can only read. Use a personal token.';
  if (via === 'shared-login') return 'The shared login can only read plans. Sign in as yourself.';
  if (via === 'token' && needed !== 'account') {
    return `This needs a token with the ${needed} scope, whose owner has that right.`;
  }
  return NEEDS[needed];
}
