import type { Sealed } from '../vault/vault.js';

export function logOf(runId: string): Sealed {
  return { id: `log-${runId}`, context: `log:${runId}` };
}

export function rescuedStateOf(runId: string): Sealed {
  return { id: `rescued-state-${runId}`, context: `rescued-state:${runId}` };
}
