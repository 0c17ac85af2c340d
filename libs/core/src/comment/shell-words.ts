import { UserError } from '../errors.js';

/** Splits a line as a shell would, but expands nothing. A word starting with `#` ends the line. */
export function splitWords(line: string): string[] {
  const words: string[] = [];
  let word: string | null = null;
  let quote: string | null = null;
  for (let index = 0; index < line.length; index++) {
    const character = line.charAt(index);
    if (character === quote) {
      quote = null;
    } else if (character === '\\' && quote !== "'") {
      if (++index === line.length) throw new UserError('The comment ends in a lone backslash.');
      word = (word ?? '') + line.charAt(index);
    } else if (quote !== null) {
      word = (word ?? '') + character;
    } else if (character === '"' || character === "'") {
      quote = character;
      word ??= '';
    } else if (/\s/.test(character)) {
      if (word !== null) words.push(word);
      word = null;
    } else if (character === '#' && word === null) {
      break;
    } else {
      word = (word ?? '') + character;
    }
  }
  if (quote !== null) throw new UserError(`The comment opens a \`${quote}\` and never closes it.`);
  return word === null ? words : [...words, word];
}

/** The text that `splitWords` reads back as exactly this word. */
export function quoteWord(word: string): string {
  return /^[\w./~=+,:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
