import { COMMAND_NAMES, type CommandName, type GrammarOptions } from '../command.js';
import { inlineCodeList } from './inline-code.js';
import { ALLOWED_PLAN_ARGS } from './plan-args.js';

const PURPOSES: Record<CommandName, string> = {
  plan: 'Plans the projects that this pull request changes.',
  apply: 'Applies the saved plans, once they are approved.',
  approve: 'Approves the current plans.',
  approve_policies: 'Lets the current plans pass in spite of failed policies that you own.',
  resolve: 'Confirms that you have dealt with an apply whose outcome is unknown.',
  unlock: "Discards this pull request's plans and frees its locks.",
  cancel: 'Stops queued and running work.',
};

const EXTRA_SYNTAX: Partial<Record<CommandName, string>> = {
  plan: ' [-- ARGUMENTS]',
  approve: ' [--accept RULE]',
  approve_policies: ' [--policy-set NAME] [--clear-policy-approval]',
};

export function usageLine(command: CommandName, executableName: string): string {
  const selector = '[-d DIR] [-w WORKSPACE] [-p PROJECT]';
  return `Usage: \`${executableName} ${command} ${selector}${EXTRA_SYNTAX[command] ?? ''}\``;
}

export function commandHelp(command: CommandName, executableName: string): string {
  const paragraphs = [PURPOSES[command], usageLine(command, executableName)];
  if (command === 'plan') paragraphs.push(`Arguments: ${inlineCodeList(ALLOWED_PLAN_ARGS)}.`);
  return paragraphs.join('\n\n');
}

export function generalHelp({ executableName, allowedCommands }: GrammarOptions): string {
  const commands = COMMAND_NAMES.filter((command) => allowedCommands.includes(command));
  return [
    '| Comment | What it does |',
    '|---|---|',
    ...commands.map((command) => `| \`${executableName} ${command}\` | ${PURPOSES[command]} |`),
    '',
    'Add `-d DIR` and `-w WORKSPACE`, or `-p PROJECT`, to choose one project. Add `--help` for more.',
  ].join('\n');
}
