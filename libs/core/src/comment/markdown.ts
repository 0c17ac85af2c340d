import { UNPRINTABLE } from '../project-names.js';

// Whatever comes from a repository or a user goes through `code` or `fenced`, where it can neither
// mention anyone nor break the comment around it.

const EVERY_UNPRINTABLE = new RegExp(String.raw`${UNPRINTABLE.source}|\p{Cs}`, 'gu');

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

/** One line, with a sign for each character that would not show as what it is. */
export function printable(text: string): string {
  return text.replace(EVERY_UNPRINTABLE, '\uFFFD');
}

export function code(text: string): string {
  const line = printable(text.replaceAll(/[\t\n\r]+/g, ' ')) || '""';
  const fence = fenceFor(line, 1);
  return fence === '`' ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}

export function fenced(text: string, language = 'text'): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text.replaceAll('\0', '').trimEnd()}\n${fence}`;
}

export function shortened(text: string, characters: number): string {
  const start = Array.from(text.slice(0, 2 * characters))
    .slice(0, characters)
    .join('');
  return start.length < text.length ? `${start}…` : text;
}

export function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b and 3 more` */
export function listed(items: string[], most = 10): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
