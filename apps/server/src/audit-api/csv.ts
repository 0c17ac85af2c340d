import type { ShownEvent } from './shown-event.js';

const EVENT_COLUMNS = ['seq', 'time', 'actor', 'source', 'action', 'outcome'] as const;
const SUBJECT_COLUMNS = [
  'repo',
  'pull',
  'dir',
  'workspace',
  'project',
  'commit',
  'plan',
  'run',
] as const;

// Spreadsheets skip leading blanks, and some take the full-width signs too.
const FORMULA = /^(?:[\t\r\n]|[\s\p{Cc}]*[=+\-@＝＋－＠])/u;

export function csvCell(value: string | number | undefined): string {
  if (typeof value !== 'string') return String(value ?? '');
  return `"${FORMULA.test(value) ? "'" : ''}${value.replaceAll('"', '""')}"`;
}

/** Without the byte order mark, Excel reads UTF-8 as a local code page. */
export const CSV_HEADER = `\uFEFF${[...EVENT_COLUMNS, ...SUBJECT_COLUMNS, 'details', 'hash'].join(',')}\r\n`;

export function csvLine(event: ShownEvent): string {
  const values = [
    ...EVENT_COLUMNS.map((column) => event[column]),
    ...SUBJECT_COLUMNS.map((column) => event.subject[column]),
    event.details && JSON.stringify(event.details),
    event.hash,
  ];
  return `${values.map(csvCell).join(',')}\r\n`;
}
