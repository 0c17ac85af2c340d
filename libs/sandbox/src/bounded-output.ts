const NEWLINE = 0x0a;

export function leftOutNote(bytes: number): string {
  return `[${bytes} bytes of output left out]\n`;
}

/** Keeps the start and the end of an output of any length. */
export class BoundedOutput {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private totalBytes = 0;

  constructor(private readonly bytesAtEachEnd: number) {}

  write(chunk: Buffer): void {
    this.totalBytes += chunk.length;
    const forHead = chunk.subarray(0, this.bytesAtEachEnd - this.headBytes);
    if (forHead.length > 0) this.head.push(forHead);
    this.headBytes += forHead.length;

    const forTail = chunk.subarray(forHead.length);
    if (forTail.length > 0) this.tail.push(forTail);
    this.tailBytes += forTail.length;
    while (this.tailBytes - (this.tail[0]?.length ?? 0) >= this.bytesAtEachEnd) {
      this.tailBytes -= this.tail.shift()?.length ?? 0;
    }
  }

  get isWhole(): boolean {
    return this.headBytes + this.tailBytes === this.totalBytes;
  }

  text(): string {
    if (this.isWhole) return Buffer.concat([...this.head, ...this.tail]).toString();
    // Only whole lines are kept, because redaction would not recognise half of a secret.
    const head = Buffer.concat(this.head);
    const tail = Buffer.concat(this.tail);
    const start = head.subarray(0, head.lastIndexOf(NEWLINE) + 1);
    const end = tail.subarray(tail.includes(NEWLINE) ? tail.indexOf(NEWLINE) + 1 : tail.length);
    const leftOut = this.totalBytes - start.length - end.length;
    return `${start.toString()}${leftOutNote(leftOut)}${end.toString()}`;
  }
}
