import { posix } from 'node:path';
import { DEFAULT_COMMENT_RULES, type CommentRules } from '../command.js';
import { UserError } from '../errors.js';
import { UNPRINTABLE } from '../project-names.js';
import { didYouMean } from '../suggest.js';
import { readSwitch } from './flag-words.js';
import { inlineCode, inlineCodeList } from './inline-code.js';

const SWITCHES = ['-destroy', '-refresh-only', '-refresh', '-compact-warnings', '-no-color'];
const VALUED = ['-target', '-exclude', '-replace', '-var', '-var-file', '-parallelism'];
export const ALLOWED_PLAN_ARGS = [...VALUED, ...SWITCHES];
export const ALLOWED_IMPORT_ARGS = ['-var', '-var-file', '-parallelism', '-no-color'];

const MAX_PARALLELISM = 256;

/** Whether `--var-file-allowlist` covers a file outside the repository. */
export function isListedVarFile(file: string, dirs: readonly string[]): boolean {
  // Past a link, `..` leads elsewhere than the text says.
  if (file.split('/').includes('..')) return false;
  return dirs.some((dir) => posix.normalize(file).startsWith(posix.join(dir, '/')));
}

function valueProblem(name: string, value: string, rules: CommentRules): string | null {
  if (value === '' || value.startsWith('-')) return 'needs a value';
  if (UNPRINTABLE.test(value)) return 'must not contain control characters';
  if (name === '-var' && !/^[\p{L}\p{N}_-]+=/u.test(value)) return 'needs `NAME=VALUE`';
  if (name === '-var-file' && /^[/~]/.test(value) && !isListedVarFile(value, rules.varFileDirs)) {
    return "needs a file in the repository, relative to the project's directory, or under the server's `--var-file-allowlist`";
  }
  if (name === '-parallelism' && !(/^[1-9]\d*$/.test(value) && Number(value) <= MAX_PARALLELISM)) {
    return `needs a number from 1 to ${MAX_PARALLELISM}`;
  }
  return null;
}

/** The engines read `--name` as `-name`, so either spelling blocks both. */
function refuseIfBlocked(arg: string, { blockedArgs }: CommentRules): void {
  const entry = blockedArgs.find((blocked) =>
    `${arg}=`.startsWith(`${blocked.replace(/^--/, '-')}=`),
  );
  if (entry === undefined) return;
  throw new UserError(`This server's \`--blocked-extra-args\` forbids ${inlineCode(entry)}.`);
}

/**
 * Checks the words after `--` and makes one word of each argument: `-name=value`, or a bare
 * `-name` for a switch that is on. So the engine can never read a value as another argument.
 */
export function parsePlanArgs(
  words: readonly string[],
  rules = DEFAULT_COMMENT_RULES,
  allowed: readonly string[] = ALLOWED_PLAN_ARGS,
): string[] {
  const rest = [...words];
  const args: string[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, spelled, attached] = /^-?(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const name = spelled?.toLowerCase() ?? word;
    if (!allowed.includes(name)) {
      const remedy = didYouMean(name, allowed, `These are: ${inlineCodeList(allowed)}.`);
      throw new UserError(`${inlineCode(name)} is not allowed after \`--\`. ${remedy}`);
    }
    if (SWITCHES.includes(name)) {
      const isSet = readSwitch(name, attached ?? 'true');
      refuseIfBlocked(`${name}=${isSet}`, rules);
      args.push(isSet ? name : `${name}=false`);
    } else {
      const value = attached ?? rest.shift() ?? '';
      refuseIfBlocked(`${name}=${value}`, rules);
      const problem = valueProblem(name, value, rules);
      if (problem !== null) throw new UserError(`\`${name}\` ${problem}.`);
      args.push(`${name}=${value}`);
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
