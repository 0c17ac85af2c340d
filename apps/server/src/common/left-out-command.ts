import type { ServerSettings } from '#config/settings';
import type { CommandName } from '#core/command';

/** Null if the server takes the command. */
export function whyLeftOut({ allowedCommands }: ServerSettings, name: CommandName): string | null {
  return allowedCommands.includes(name)
    ? null
    : `The server's --allow-commands leaves out ${name}.`;
}
