import type { ServerSettings } from '#config/settings';
import type { GrammarOptions } from '#core/command';
import type { Forge } from '#forge/forge';

export function grammarOptions(settings: ServerSettings, forge: Forge): GrammarOptions {
  const { executableName, allowedCommands, commentRules } = settings;
  return { executableName, allowedCommands, rules: commentRules, botUser: forge.botUser };
}
