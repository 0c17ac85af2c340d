export const MAX_RUN_SIZE = 16_000_000;
const MAX_LINE_LENGTH = 16_000;
/** What a line costs beside its characters, so that empty ones are bounded too. */
const LINE_OVERHEAD = 32;

export const LIVE_LOG_FULL = '(The live log is full. The rest follows at the end.)';

/** How far a live log has come. */
export interface Extent {
  /** How many of the worker's lines are accounted for. */
  received: number;
  /** Over `MAX_RUN_SIZE` once it is full. */
  size: number;
}

export function sizeOf(lines: readonly string[]): number {
  return lines.reduce((size, line) => size + line.length + LINE_OVERHEAD, 0);
}

/** What a batch that starts at line `from` adds. Batches may repeat, overlap or go missing. */
export function freshLines(
  { received, size }: Extent,
  from: number,
  batch: string[],
): Extent & { lines: string[] } {
  const gap = from > received ? [`(${from - received} lines are missing.)`] : [];
  const lines: string[] = [];
  for (const line of gap.concat(batch.slice(Math.max(received - from, 0)))) {
    if (size > MAX_RUN_SIZE) break;
    const kept = line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
    size += sizeOf([kept]);
    lines.push(size > MAX_RUN_SIZE ? LIVE_LOG_FULL : kept);
  }
  return { lines, size, received: Math.max(received, from + batch.length) };
}
