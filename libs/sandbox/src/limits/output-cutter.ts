import { BoundedOutput } from '../bounded-output.js';

const KEPT_AT_EACH_END = 64 * 1024;

/** Passes output on until it is told to cut, and of the rest only a little, at the end. */
export class OutputCutter {
  private rest: BoundedOutput | null = null;

  constructor(private readonly pass: (chunk: Buffer) => void) {}

  write(chunk: Buffer, shouldCut: boolean): void {
    if (this.rest) return this.rest.write(chunk);
    // Only after a whole line, because redaction would not recognise half of a secret.
    const lineEnd = shouldCut ? chunk.indexOf('\n') + 1 : 0;
    if (lineEnd === 0) return this.pass(chunk);
    this.pass(chunk.subarray(0, lineEnd));
    this.rest = new BoundedOutput(KEPT_AT_EACH_END);
    this.rest.write(chunk.subarray(lineEnd));
  }

  end(noteIfCut: () => string): void {
    if (!this.rest) return;
    this.pass(Buffer.from(this.rest.text()));
    if (!this.rest.isWhole) this.pass(Buffer.from(`\n[${noteIfCut()}]\n`));
  }
}
