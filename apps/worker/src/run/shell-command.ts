import type { Shell } from '#core/workflow';

const DEFAULT_SHELL: Shell = ['/bin/sh', '-c'];

export function shellCommand({ command, shell }: { command: string; shell?: Shell }): Shell {
  if (shell === undefined) return [...DEFAULT_SHELL, command];
  // Through `sh`, so that the program is looked for on the run's PATH, and named if it is missing.
  return [...DEFAULT_SHELL, 'exec "$@"', 'shell', ...shell, command];
}
