import type { TeamGrant } from '#config/http-settings';
import type { CommandName } from '#core/command';

/** Atlantis has none of these, so its lists and scripts know them as `apply`. */
export function atlantisNameOf(command: CommandName): string {
  return ['approve', 'resolve', 'recover', 'abandon'].includes(command) ? 'apply' : command;
}

/** The teams whose members may give a command. `*` among them means anyone. */
export function teamsAllowed(grants: readonly TeamGrant[], command: CommandName): string[] {
  const names = ['*', command, atlantisNameOf(command)];
  const granting = grants.filter((grant) => names.includes(grant.command));
  return [...new Set(granting.map(({ team }) => team))];
}
