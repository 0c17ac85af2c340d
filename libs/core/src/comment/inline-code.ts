import { UNPRINTABLE } from '../project-names.js';

const MAX_CHARACTERS = 120;
const EVERY_UNPRINTABLE = new RegExp(UNPRINTABLE, 'gu');

/** Untrusted text as one short Markdown code span, in which it can neither ping nor format. */
export function inlineCode(text: string): string {
  const start = Array.from(text.slice(0, 2 * MAX_CHARACTERS))
    .slice(0, MAX_CHARACTERS)
    .join('');
  const shown = start.replaceAll('`', "'").replace(EVERY_UNPRINTABLE, '\uFFFD');
  return `\`${shown || '""'}${start.length < text.length ? '…' : ''}\``;
}

export function inlineCodeList(texts: readonly string[]): string {
  return texts.map(inlineCode).join(', ');
}
