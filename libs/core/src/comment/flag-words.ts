import { UserError } from '../errors.js';
import { didYouMean } from '../suggest.js';
import { inlineCode, inlineCodeList } from './inline-code.js';

const SHORT_FLAGS = new Map([
  ['-d', '--dir'],
  ['-w', '--workspace'],
  ['-p', '--project'],
  ['-h', '--help'],
]);

export interface FlagSyntax {
  command: string;
  valued: readonly string[];
  switches: readonly string[];
  takesEngineArgs: boolean;
}

/** The words after a command's name, sorted by kind. */
export class FlagWords {
  readonly positionals: string[] = [];
  /** What follows `--`. */
  readonly engineArgs: string[];
  readonly wantsHelp: boolean = false;
  private readonly values = new Map<string, string[]>();

  constructor(words: readonly string[], syntax: FlagSyntax) {
    const rest = [...words];
    this.engineArgs = rest;
    for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
      if (!word.startsWith('-')) {
        this.positionals.push(word);
        continue;
      }
      const { flag, attached } = splitFlag(word);
      if (flag === '--help') {
        this.wantsHelp = true;
        return;
      }
      const isSwitch = syntax.switches.includes(flag);
      if (!isSwitch && !syntax.valued.includes(flag)) throw unknownFlag(flag, syntax);
      const value = attached ?? (isSwitch ? 'true' : rest.shift());
      if (value === undefined) throw new UserError(`${inlineCode(word)} needs a value.`);
      this.values.set(flag, [...this.all(flag), value]);
    }
  }

  all(flag: string): string[] {
    return this.values.get(flag) ?? [];
  }

  last(flag: string): string | undefined {
    return this.all(flag).at(-1);
  }

  isOn(flag: string): boolean {
    return readSwitch(flag, this.last(flag) ?? 'false');
  }
}

/** The spellings that Go's flag parsers take. */
export function readSwitch(flag: string, value: string): boolean {
  if (/^(true|t|1)$/i.test(value)) return true;
  if (/^(false|f|0)$/i.test(value)) return false;
  throw new UserError(`\`${flag}\` can only be \`true\` or \`false\`.`);
}

/** Reads `-d x`, `-dx`, `-d=x`, `--dir x` and `--dir=x` alike. */
function splitFlag(word: string): { flag: string; attached: string | undefined } {
  const [, long, longValue] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
  if (long !== undefined) return { flag: long.toLowerCase(), attached: longValue };
  const flag = SHORT_FLAGS.get(word.slice(0, 2).toLowerCase());
  // `-destroy` is a forgotten `--`, not the directory `estroy`.
  if (flag === undefined || /^-(destroy|parallelism|dry-run)(=|$)/i.test(word)) {
    return { flag: word.replace(/=.*/s, ''), attached: undefined };
  }
  return { flag, attached: word.length > 2 ? word.slice(2).replace(/^=/, '') : undefined };
}

function unknownFlag(flag: string, syntax: FlagSyntax): UserError {
  const known = [...syntax.valued, ...syntax.switches];
  const otherwise = syntax.takesEngineArgs
    ? "The engine's own arguments go after `--`."
    : `It takes ${inlineCodeList(known)}.`;
  const remedy = didYouMean(flag, known, otherwise);
  return new UserError(`\`${syntax.command}\` has no flag ${inlineCode(flag)}. ${remedy}`);
}
