import { COMMAND_NAMES, type CommandName } from '#core/command';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { didYouMean } from '#core/suggest';
import type { FlagValues } from './flag-values.js';

/** Atlantis lets the list name its `policy_check` step too, which is part of a plan here. */
const CHOICES = [...COMMAND_NAMES, 'policy_check', 'all'];

export function readAllowedCommands(values: FlagValues): CommandName[] {
  const names = new Set(values.list('allow-commands'));
  for (const name of names) {
    if (!CHOICES.includes(name)) {
      const remedy = didYouMean(name, CHOICES, `Choose from ${inlineCodeList(CHOICES)}.`);
      values.refuse('allow-commands', `lists ${inlineCode(name)}, which is no command. ${remedy}`);
    }
  }
  // A list written for Atlantis cannot name these, and a pull may need them.
  if (names.has('apply')) names.add('approve').add('resolve').add('recover').add('abandon');
  const allowed = COMMAND_NAMES.filter((name) => names.has(name) || names.has('all'));
  if (values.boolean('enable-policy-checks')) return allowed;
  return allowed.filter((name) => name !== 'approve_policies');
}
