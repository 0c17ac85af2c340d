import { posix } from 'node:path';
import { UserError } from '../errors.js';
import { UNPRINTABLE } from '../project-names.js';
import { didYouMean } from '../suggest.js';
import { inlineCode, inlineCodeList } from './inline-code.js';

const SWITCHES = ['-destroy', '-refresh-only', '-refresh', '-compact-warnings', '-no-color'];
const VALUED = ['-target', '-exclude', '-replace', '-var', '-var-file', '-parallelism'];
export const ALLOWED_PLAN_ARGS = [...VALUED, ...SWITCHES];

const MAX_PARALLELISM = 256;

function valueProblem(name: string, value: string): string | null {
  if (value === '' || value.startsWith('-')) return 'needs a value';
  if (UNPRINTABLE.test(value)) return 'must not contain control characters';
  if (name === '-var' && !/^[\p{L}\p{N}_-]+=/u.test(value)) return 'needs `NAME=VALUE`';
  if (name === '-var-file' && /^[/~]/.test(value)) {
    return "needs a file in the repository, relative to the project's directory";
  }
  if (name === '-parallelism' && !(/^[1-9]\d*$/.test(value) && Number(value) <= MAX_PARALLELISM)) {
    return `needs a number from 1 to ${MAX_PARALLELISM}`;
  }
  return null;
}

function normaliseSwitch(name: string, value = 'true'): string {
  if (/^(true|t|1)$/i.test(value)) return name;
  if (/^(false|f|0)$/i.test(value)) return `${name}=false`;
  throw new UserError(`\`${name}\` can only be \`true\` or \`false\`.`);
}

/**
 * Checks the words after `--` and makes one word of each argument: `-name=value`, or a bare
 * `-name` for a switch that is on. So the engine can never read a value as another argument.
 */
export function parsePlanArgs(words: readonly string[]): string[] {
  const rest = [...words];
  const args: string[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, name = word, attached] = /^-?(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (SWITCHES.includes(name)) {
      args.push(normaliseSwitch(name, attached));
    } else if (VALUED.includes(name)) {
      const value = attached ?? rest.shift() ?? '';
      const problem = valueProblem(name, value);
      if (problem !== null) throw new UserError(`\`${name}\` ${problem}.`);
      args.push(`${name}=${value}`);
    } else {
      const allowed = `These are: ${inlineCodeList(ALLOWED_PLAN_ARGS)}.`;
      const remedy = didYouMean(name, ALLOWED_PLAN_ARGS, allowed);
      throw new UserError(`${inlineCode(name)} is not allowed after \`--\`. ${remedy}`);
    }
  }
  return args;
}

function valuesOf(args: readonly string[], name: string): string[] {
  return args.filter((arg) => arg.startsWith(`${name}=`)).map((arg) => arg.slice(name.length + 1));
}

/** As in the engines, the last mention of a switch decides. */
function isOn(args: readonly string[], name: string): boolean {
  const last = args.findLast((arg) => arg === name || arg.startsWith(`${name}=`));
  return last !== undefined && last !== `${name}=false`;
}

/** Applying such a plan may leave some of the pull's changes unapplied. */
export function isPartialPlan(args: readonly string[]): boolean {
  const addresses = [...valuesOf(args, '-target'), ...valuesOf(args, '-exclude')];
  return addresses.length > 0 || isOn(args, '-refresh-only');
}

/** Whether they can make the plan differ from what the code alone gives. */
export function steersPlan(args: readonly string[]): boolean {
  return args.some((arg) => !/^-(parallelism|compact-warnings|no-color)(=|$)/.test(arg));
}

export function isDestroyPlan(args: readonly string[]): boolean {
  return isOn(args, '-destroy');
}

/** `inside` has paths from the repository's root; `outside` has the values as they were given. */
export function varFilesOf(
  args: readonly string[],
  dir: string,
): { inside: string[]; outside: string[] } {
  const inside: string[] = [];
  const outside: string[] = [];
  for (const file of valuesOf(args, '-var-file')) {
    const path = posix.join(dir, file);
    if (/^[/~]/.test(file) || /^(\.\.|\.git)(\/|$)/.test(path)) outside.push(file);
    else inside.push(path);
  }
  return { inside, outside };
}
