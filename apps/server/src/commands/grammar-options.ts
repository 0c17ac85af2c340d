import type { ServerSettings } from '#config/settings';
import type { GrammarOptions } from '#core/command';
import type { Forge } from '#forge/forge';

export function grammarOptions(settings: ServerSettings, forge: Forge): GrammarOptions {
  const { executableName, allowedCommands } = settings;
  return { executableName, allowedCommands, botUser: forge.botUser };
}
