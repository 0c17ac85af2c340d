import type { Command, CommandName, CommentRules } from '../command.js';
import { UserError } from '../errors.js';
import { selectsAll } from '../project.js';
import { COMMAND_SYNTAX } from './command-syntax.js';
import { FlagWords } from './flag-words.js';
import { inlineCode } from './inline-code.js';
import { readSelector, SELECTOR_FLAGS } from './read-selector.js';

/** Reads the words after a command's name. Throws a `UserError` whose message is Markdown. */
export function parseCommandFlags(
  name: CommandName,
  given: readonly string[],
  rules: CommentRules,
): Command | 'help' {
  const syntax = COMMAND_SYNTAX[name];
  const words = new FlagWords(given, {
    command: name,
    valued: [...SELECTOR_FLAGS, ...(syntax.valued ?? [])],
    switches: ['--verbose', ...(syntax.switches ?? [])],
    takesEngineArgs: syntax.engineArgs !== undefined,
  });
  if (words.wantsHelp) return 'help';

  const [surplus] = syntax.operands ? [] : words.positionals;
  if (surplus !== undefined) {
    throw new UserError(
      `\`${name}\` does not expect ${inlineCode(surplus)}. Choose a project with \`-d\`, \`-w\` or \`-p\`.`,
    );
  }
  if (!syntax.engineArgs && words.engineArgs.length > 0) {
    const reason = name === 'apply' ? ': the saved plan is applied as it is' : '';
    const remedy = syntax.operands ? '' : ' Give them to `plan` instead.';
    throw new UserError(`\`${name}\` takes no arguments after \`--\`${reason}.${remedy}`);
  }
  const selector = readSelector(words, rules);
  if (name === 'apply' && !rules.applyAll && selectsAll(selector)) {
    throw new UserError(
      'This server has `--disable-apply-all`. Choose what to apply with `-d`, `-w` or `-p`.',
    );
  }
  return {
    ...syntax.read(words, rules),
    selector,
    ...(words.isOn('--verbose') && { verbose: true }),
  };
}
