import { ForbiddenException } from '@nestjs/common';
import type { ServerSettings } from '#config/settings';

/** For the routes that freeze. Lifting stays possible, as restoring a backup freezes regardless. */
export function requireFreezing({ http }: Pick<ServerSettings, 'http'>): void {
  if (!http.globalApplyLock)
    throw new ForbiddenException('The server runs with --disable-global-apply-lock.');
}
