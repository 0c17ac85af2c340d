import type { ForgeSettings } from './settings.js';

const PREFIXES = { gitea: 'gitea', github: 'gh', gitlab: 'gitlab' } as const;

/** For messages. A secret is as often given in the variable as in the flag, so both are named. */
export function whereToGive(
  { kind }: Pick<ForgeSettings, 'kind'>,
  secret: 'token' | 'webhook-secret',
): string {
  const flag = `${PREFIXES[kind]}-${secret}`;
  return `--${flag} or PLANLOCK_${flag.toUpperCase().replaceAll('-', '_')}`;
}
