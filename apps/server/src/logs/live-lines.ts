const MAX_RUN_SIZE = 16_000_000;
const MAX_LINE_LENGTH = 16_000;
/** What a line costs beside its characters, so that empty ones are bounded too. */
const LINE_OVERHEAD = 32;

export const LIVE_LOG_FULL = '(The live log is full. The rest follows at the end.)';

/** What one lease of a run has sent. */
export class LiveLines {
  readonly lines: string[] = [];
  size = 0;
  /** How many of the lines a sealed copy holds. */
  sealedCount = 0;
  private received = 0;
  private isFull = false;

  constructor(readonly edition: string) {}

  /** `room` is what all runs together have left. */
  append(from: number, lines: string[], room: number): void {
    const limit = Math.min(MAX_RUN_SIZE, this.size + room);
    if (from > this.received) this.add(`(${from - this.received} lines are missing.)`, limit);
    for (const line of lines.slice(Math.max(this.received - from, 0))) this.add(line, limit);
    this.received = Math.max(this.received, from + lines.length);
  }

  private add(line: string, limit: number): void {
    if (this.isFull) return;
    // Copied, because a slice keeps the whole of its source alive.
    const kept =
      line.length > MAX_LINE_LENGTH
        ? Buffer.from(`${line.slice(0, MAX_LINE_LENGTH)}…`).toString()
        : line;
    this.isFull = this.size + kept.length + LINE_OVERHEAD > limit;
    const added = this.isFull ? LIVE_LOG_FULL : kept;
    this.lines.push(added);
    this.size += added.length + LINE_OVERHEAD;
  }
}
