import type { ManagedStateAccess } from '#core/run-gateway';

/** Override files merge in the order of their names, and the last backend wins. */
export const BACKEND_OVERRIDE_FILE = 'zz_planlock_override.tf';

/** Empty, because whatever a backend block holds is frozen into the plan. */
export const BACKEND_OVERRIDE = 'terraform {\n  backend "http" {}\n}\n';

export function managedStateEnv(access: ManagedStateAccess): Record<string, string> {
  return {
    TF_HTTP_ADDRESS: access.address,
    TF_HTTP_LOCK_ADDRESS: access.address,
    TF_HTTP_UNLOCK_ADDRESS: access.address,
    TF_HTTP_USERNAME: access.username,
    TF_HTTP_PASSWORD: access.password,
    // About five minutes, to outlast a restart of the server, its database or its store.
    TF_HTTP_RETRY_MAX: '60',
    TF_HTTP_RETRY_WAIT_MAX: '5',
  };
}
