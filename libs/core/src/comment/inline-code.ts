import { code, printable, shortened } from './markdown.js';

const MAX_CHARACTERS = 120;

/** A short `code` span within single backticks, so that it also reads well in a terminal. */
export function inlineCode(text: string): string {
  return code(printable(shortened(text, MAX_CHARACTERS)).replaceAll('`', "'"));
}

export function inlineCodeList(texts: readonly string[]): string {
  return texts.map(inlineCode).join(', ');
}
