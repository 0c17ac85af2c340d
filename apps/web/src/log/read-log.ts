import type { Reply } from '../api/types';

export type Log = Reply<'getRunLog'>;

/** Small, so that something is on the screen at once. */
const FIRST_PAGE = 1000;
const LATER_PAGES = 20_000;

/** The log so far, with one more page. */
export async function readOn(
  log: Log | undefined,
  readPage: (from: number, limit: number) => Promise<Log>,
): Promise<Log> {
  if (!log) return readPage(0, FIRST_PAGE);
  const page = await readPage(log.lines.length, LATER_PAGES);
  if (page.edition !== log.edition) return readPage(0, LATER_PAGES);
  return { ...page, lines: page.lines.length > 0 ? log.lines.concat(page.lines) : log.lines };
}

export function isBehind({ lines, total }: Log): boolean {
  return lines.length < total;
}
