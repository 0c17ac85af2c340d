import { ACCEPTANCES, type Acceptance, type Command, type CommandName } from '../command.js';
import { UserError } from '../errors.js';
import {
  dirProblem,
  normaliseDir,
  projectNameProblem,
  workspaceProblem,
} from '../project-names.js';
import type { ProjectSelector } from '../project.js';
import { didYouMean } from '../suggest.js';
import { inlineCode, inlineCodeList } from './inline-code.js';
import { parsePlanArgs } from './plan-args.js';

const SHORT_FLAGS = new Map([
  ['-d', '--dir'],
  ['-w', '--workspace'],
  ['-p', '--project'],
  ['-h', '--help'],
]);
const SELECTOR_FLAGS = ['--dir', '--workspace', '--project'];
const UNIMPLEMENTED_FLAGS = ['--verbose', '--auto-merge-disabled', '--auto-merge-method'];
const CLEAR_FLAG = '--clear-policy-approval';
const OWN_FLAGS: Partial<Record<CommandName, string[]>> = {
  approve: ['--accept'],
  approve_policies: ['--policy-set', CLEAR_FLAG],
};

type FlagValues = Map<string, string[]>;

/** Reads `-d x`, `-dx`, `-d=x`, `--dir x` and `--dir=x` alike. */
function splitFlag(word: string): { flag: string; attached: string | undefined } {
  const [, long, longValue] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
  if (long !== undefined) return { flag: long, attached: longValue };
  const flag = SHORT_FLAGS.get(word.slice(0, 2));
  // `-destroy` is a forgotten `--`, not the directory `estroy`.
  if (flag === undefined || /^-(destroy|parallelism)(=|$)/.test(word)) {
    return { flag: word.replace(/=.*/s, ''), attached: undefined };
  }
  return { flag, attached: word.length > 2 ? word.slice(2).replace(/^=/, '') : undefined };
}

function refusal(command: CommandName, flag: string, known: string[]): UserError {
  if (UNIMPLEMENTED_FLAGS.includes(flag)) {
    return new UserError(`Planlock does not support \`${flag}\` yet. Leave it out.`);
  }
  if (!flag.startsWith('-')) {
    return new UserError(
      `\`${command}\` does not expect ${inlineCode(flag)}. Choose a project with \`-d\`, \`-w\` or \`-p\`.`,
    );
  }
  const otherwise =
    command === 'plan'
      ? "The engine's own arguments go after `--`."
      : `It takes ${inlineCodeList(known)}.`;
  const remedy = didYouMean(flag, known, otherwise);
  return new UserError(`\`${command}\` has no flag ${inlineCode(flag)}. ${remedy}`);
}

function checked(what: string, value: string, problemOf: (value: string) => string | null): string {
  const problem = problemOf(value);
  if (problem !== null) throw new UserError(`The ${what} ${inlineCode(value)} ${problem}.`);
  return value;
}

function readSelector(values: FlagValues): ProjectSelector {
  const [dir, workspace, name] = SELECTOR_FLAGS.map((flag) => values.get(flag)?.at(-1));
  if (name !== undefined) {
    if ((dir ?? workspace) !== undefined) {
      throw new UserError('Use either `-p`, or `-d` and `-w`: a name already implies the others.');
    }
    return { name: checked('project name', name, projectNameProblem) };
  }
  const selector: ProjectSelector = {};
  if (dir !== undefined) selector.dir = normaliseDir(checked('directory', dir, dirProblem));
  if (workspace !== undefined) {
    selector.workspace = checked('workspace', workspace, workspaceProblem);
  }
  return selector;
}

function readAcceptances(values: FlagValues): Acceptance[] {
  const words = (values.get('--accept') ?? []).flatMap((value) => value.split(','));
  const unknown = words.find((word) => !ACCEPTANCES.some((known) => known === word));
  if (unknown !== undefined) {
    const remedy = didYouMean(unknown, ACCEPTANCES, `It takes ${inlineCodeList(ACCEPTANCES)}.`);
    throw new UserError(`\`--accept\` does not know ${inlineCode(unknown)}. ${remedy}`);
  }
  return ACCEPTANCES.filter((acceptance) => words.includes(acceptance));
}

function readClear(values: FlagValues): boolean {
  const value = values.get(CLEAR_FLAG)?.at(-1) ?? 'false';
  if (value === 'true' || value === 'false') return value === 'true';
  throw new UserError(`\`${CLEAR_FLAG}\` can only be \`true\` or \`false\`.`);
}

/** Reads the words after a command's name. Throws a `UserError` whose message is Markdown. */
export function parseCommandFlags(name: CommandName, words: readonly string[]): Command | 'help' {
  const known = [...SELECTOR_FLAGS, ...(OWN_FLAGS[name] ?? [])];
  const values: FlagValues = new Map();
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    const { flag, attached } = splitFlag(word);
    if (flag === '--help') return 'help';
    if (!known.includes(flag)) throw refusal(name, flag, known);
    const value = attached ?? (flag === CLEAR_FLAG ? 'true' : rest.shift());
    if (value === undefined) throw new UserError(`${inlineCode(word)} needs a value.`);
    values.set(flag, [...(values.get(flag) ?? []), value]);
  }

  const selector = readSelector(values);
  if (name === 'plan') return { name, selector, args: parsePlanArgs(rest) };
  if (rest.length > 0) {
    const reason = name === 'apply' ? ': the saved plan is applied as it is' : '';
    throw new UserError(
      `\`${name}\` takes no arguments after \`--\`${reason}. Give them to \`plan\` instead.`,
    );
  }
  if (name === 'approve') return { name, selector, accept: readAcceptances(values) };
  if (name === 'approve_policies') {
    const policySet = values.get('--policy-set')?.at(-1) ?? null;
    return { name, selector, policySet, clear: readClear(values) };
  }
  return { name, selector };
}
