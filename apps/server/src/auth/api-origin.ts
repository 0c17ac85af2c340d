import type { Origin } from '../audit/audit-event.js';

/** Whoever gives a command with `--api-secret`. No forge allows a colon in a login. */
export const API_ORIGIN: Origin = { actor: 'api:secret', source: 'api' };

export function isApiSecret(actor: string): boolean {
  return actor === API_ORIGIN.actor;
}
