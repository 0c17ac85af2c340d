import { UserError } from '#core/errors';

const SEPARATORS = /[\s,]*/y;
const NAME = /[A-Za-z_][\w-]*=/y;
const DOUBLE_QUOTED = /"((?:[^"\\]|\\.)*)"/sy;
const SINGLE_QUOTED = /'([^']*)'/y;
const BARE = /([^,]*)/y;
const END_OF_PAIR = /\s*(?:,|$)/y;

/** Reads `A=1,B="x,y",C='z'`. Its errors quote nothing, since any part may be a secret. */
export function parseMultienv(output: string): [name: string, value: string][] {
  const text = output.replace(/\r?\n$/, '');
  const pairs: [string, string][] = [];
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const refuse = (problem: string): never => {
    throw new UserError(
      `Item ${pairs.length + 1} of its output ${problem}. Print pairs such as A=1,B="x,y".`,
    );
  };
  for (take(SEPARATORS); at < text.length; take(SEPARATORS)) {
    const name = take(NAME)?.[0].slice(0, -1) ?? refuse('does not start with a name and =');
    const form = text[at] === '"' ? DOUBLE_QUOTED : text[at] === "'" ? SINGLE_QUOTED : BARE;
    const value = take(form)?.[1] ?? refuse('opens a quote and never closes it');
    if (!take(END_OF_PAIR)) refuse('goes on after its closing quote');
    pairs.push([name, form === DOUBLE_QUOTED ? value.replace(/\\(["\\])/g, '$1') : value]);
  }
  return pairs;
}
