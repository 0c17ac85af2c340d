import { Command } from 'commander';
import type { Flag } from '#config/flags';

/**
 * A command whose flags `parseFlagArguments` reads from `command.args`. Commander cannot read
 * Atlantis's `--flag=false`, and would echo a mistyped flag together with its secret value.
 */
export function flagCommand(name: string, description: string, flags: readonly Flag[]): Command {
  const usageOf = (flag: Flag) => `--${flag.name}${flag.boolean ? '' : ' <value>'}`;
  const width = Math.max(...flags.map((flag) => usageOf(flag).length));
  const lines = flags.map((flag) => {
    const fallback = flag.defaultText ? ` (default: ${flag.defaultText})` : '';
    return `  ${usageOf(flag).padEnd(width)}  ${flag.description}${fallback}`;
  });
  const sources = 'Each can also be a PLANLOCK_* or ATLANTIS_* variable, or a key in --config.';
  return new Command(name)
    .description(description)
    .allowUnknownOption()
    .allowExcessArguments()
    .addHelpText('after', ['', 'Flags:', ...lines, '', sources].join('\n'));
}
