import { COMMAND_NAMES, type CommandName, type GrammarOptions } from '../command.js';
import { COMMAND_SYNTAX } from './command-syntax.js';
import { inlineCodeList } from './inline-code.js';

export function usageLine(command: CommandName, executableName: string): string {
  const { operands, options } = COMMAND_SYNTAX[command];
  const words = [
    executableName,
    command,
    operands,
    '[-d DIR] [-w WORKSPACE] [-p PROJECT]',
    options,
  ];
  return `Usage: \`${words.filter(Boolean).join(' ')}\``;
}

export function commandHelp(command: CommandName, executableName: string): string {
  const { purpose, engineArgs } = COMMAND_SYNTAX[command];
  const paragraphs = [purpose, usageLine(command, executableName)];
  if (engineArgs) paragraphs.push(`Arguments: ${inlineCodeList(engineArgs)}.`);
  return paragraphs.join('\n\n');
}

export function generalHelp({ executableName, allowedCommands }: GrammarOptions): string {
  const commands = COMMAND_NAMES.filter((command) => allowedCommands.includes(command));
  return [
    '| Comment | What it does |',
    '|---|---|',
    ...commands.map(
      (command) => `| \`${executableName} ${command}\` | ${COMMAND_SYNTAX[command].purpose} |`,
    ),
    '',
    'Add `-d DIR` and `-w WORKSPACE`, or `-p PROJECT`, to choose one project. Add `--help` for more.',
  ].join('\n');
}
