import type { Principal } from './principal.js';

/** Several people may know these secrets, so neither is anyone on a forge. */
const readsEverything = { forgeUser: () => null, accessTo: async () => 'read' as const };

export const API_SECRET_PRINCIPAL: Principal = {
  name: 'api-secret',
  via: 'api-secret',
  roles: ['viewer', 'auditor'],
  permissions: ['read', 'audit'],
  ...readsEverything,
};

export function sharedLoginPrincipal(username: string): Principal {
  return {
    name: `shared:${username}`,
    via: 'shared-login',
    roles: ['viewer'],
    permissions: ['read'],
    ...readsEverything,
  };
}
