import { inlineCode } from '#core/comment/inline-code';
import { didYouMean } from '#core/suggest';
import type { Problems } from '../problems.js';
import { YamlValue } from '../yaml/yaml-value.js';
import { COMMAND_LINE, unknownFlagMessage } from './flag-arguments.js';
import { ALL_FLAGS } from './flag-table.js';
import { UNIMPLEMENTED_FLAGS } from './unimplemented-flags.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface GivenValue {
  value: string;
  /** The command line, a variable's name, or `file:line`. */
  where: string;
  /** For a list or map in the `--config` file. */
  yaml?: YamlValue;
}

export type FlagSource = Map<string, GivenValue>;

/** In order of precedence. */
export const ENV_PREFIXES = ['PLANLOCK_', 'ATLANTIS_'];

const ALL_NAMES = [...ALL_FLAGS.map((flag) => flag.name), ...UNIMPLEMENTED_FLAGS.keys()];

const variableOf = (prefix: string, flag: string) =>
  prefix + flag.toUpperCase().replaceAll('-', '_');

/** Kubernetes sets these for a Service named `atlantis` or `planlock`; `_PORT` is among them. */
function isServiceLink(variable: string, value: string): boolean {
  if (variable.endsWith('_PORT') && /^(tcp|udp|sctp):\/\//.test(value)) return true;
  return /_SERVICE_(HOST$|PORT(_|$))|_PORT_\d+_(TCP|UDP|SCTP)(_|$)/.test(variable);
}

export function fromCommandLine(
  given: Record<string, string | boolean>,
  problems: Problems,
): FlagSource {
  const source: FlagSource = new Map();
  for (const [name, value] of Object.entries(given)) {
    if (ALL_NAMES.includes(name)) source.set(name, { value: String(value), where: COMMAND_LINE });
    else problems.add(COMMAND_LINE, unknownFlagMessage(name, ALL_FLAGS));
  }
  return source;
}

export function fromEnvironment(env: Environment, prefix: string): FlagSource {
  const source: FlagSource = new Map();
  for (const name of ALL_NAMES) {
    const variable = variableOf(prefix, name);
    const value = env[variable];
    if (value && !isServiceLink(variable, value)) source.set(name, { value, where: variable });
  }
  return source;
}

export function warnOfUnknownVariables(
  env: Environment,
  usedOtherwise: readonly string[],
  problems: Problems,
): void {
  for (const prefix of ENV_PREFIXES) {
    const known = ALL_NAMES.map((name) => variableOf(prefix, name));
    for (const [variable, value = ''] of Object.entries(env)) {
      if (!variable.startsWith(prefix) || known.includes(variable)) continue;
      if (isServiceLink(variable, value) || usedOtherwise.includes(variable)) continue;
      const remedy = didYouMean(variable, known, 'Remove it.');
      problems.warn(variable, `This variable matches no flag, and has no effect. ${remedy}`);
    }
  }
}

export function fromConfigFile(text: string, path: string, problems: Problems): FlagSource {
  const source: FlagSource = new Map();
  for (const [name, entry] of YamlValue.parse(text, path, problems)?.entries() ?? []) {
    const flag = ALL_FLAGS.find((candidate) => candidate.name === name);
    let value: string | undefined;
    if (name === 'config') entry.refuse('cannot name another file. Remove it');
    else if (UNIMPLEMENTED_FLAGS.has(name)) value = entry.summary();
    else if (flag?.yaml && ['list', 'map'].includes(entry.shape))
      source.set(name, { value: entry.shape, where: entry.where, yaml: entry });
    else if (flag?.list && entry.shape === 'list')
      value = entry.list((item) => item.text())?.join();
    else if (flag) value = entry.text();
    else {
      const remedy = didYouMean(name, ALL_NAMES, 'See `--help` for the list.');
      problems.add(entry.where, `${inlineCode(name)} is not a known flag. ${remedy}`);
    }
    if (value) source.set(name, { value, where: entry.where });
  }
  return source;
}
