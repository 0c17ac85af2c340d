import { inlineCode } from '#core/comment/inline-code';
import { closestWord } from '#core/suggest';
import { Problems } from '../problems.js';
import { isTolerated, reportUnimplemented } from '../unimplemented.js';
import { parseBoolean } from '../yaml/yaml-value.js';
import { type Flag, SERVER_FLAGS } from './flag-table.js';
import { UNIMPLEMENTED_FLAGS } from './unimplemented-flags.js';

export const COMMAND_LINE = 'command line';

export function unknownFlagMessage(name: string, flags: readonly Flag[]): string {
  const closest = closestWord(
    name,
    flags.map((flag) => flag.name),
  );
  const remedy = closest ? `Did you mean \`--${closest}\`?` : 'See `--help` for the list.';
  return `${inlineCode(`--${name}`)} is not a known flag. ${remedy}`;
}

/**
 * Reads flags into a record keyed by their names. Those that are accepted with a warning stay in
 * it, for `loadServerSettings` to warn of. No message shows a value, which may be a secret.
 */
export function parseFlagArguments(
  argv: string[],
  flags: readonly Flag[],
): Record<string, string | boolean> {
  const isServer = SERVER_FLAGS.every((flag) => flags.includes(flag));
  const problems = new Problems();
  const given = new Map<string, string | boolean>();
  const rest = [...argv];
  const takeValue = () => (rest[0]?.startsWith('--') ? undefined : rest.shift());

  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, name, attached] = /^--([^=\s]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) {
      const position = argv.length - rest.length;
      const remedy = 'Write `--flag value` or `--flag=value`, and `--flag=false` for a switch.';
      problems.add(COMMAND_LINE, `Argument ${position} belongs to no flag. ${remedy}`);
      continue;
    }
    const flag = flags.find((candidate) => candidate.name === name);
    const value = attached ?? (flag?.boolean ? undefined : takeValue());
    const unimplemented = isServer ? UNIMPLEMENTED_FLAGS.get(name) : undefined;

    if (flag?.boolean) {
      const isOn = parseBoolean(value ?? 'true');
      if (isOn === undefined) problems.add(COMMAND_LINE, `\`--${name}\` must be true or false.`);
      else given.set(name, isOn);
    } else if (flag && value === undefined) {
      problems.add(COMMAND_LINE, `\`--${name}\` needs a value (${flag.description}).`);
    } else if (flag && value !== undefined) {
      given.set(name, flag.list && given.has(name) ? `${given.get(name)},${value}` : value);
    } else if (unimplemented === undefined) {
      problems.add(COMMAND_LINE, unknownFlagMessage(name, flags));
    } else if (value === '' || isTolerated(unimplemented, value ?? 'true')) {
      given.set(name, value ?? true);
    } else {
      const found = { where: COMMAND_LINE, name: `\`--${name}\``, value: value ?? 'true' };
      reportUnimplemented(problems, found, unimplemented);
    }
  }
  problems.throwIfAny();
  return Object.fromEntries(given);
}
