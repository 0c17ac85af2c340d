import { randomUUID } from 'node:crypto';
import { writeSync } from 'node:fs';
import { open, unlink, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { LogText } from '#core/log-text';
import { BoundedOutput, leftOutNote } from '#sandbox/bounded-output';

const SIZES = { onDisk: 16 * 1024 * 1024, inMemory: 256 * 1024, piece: 64 * 1024 };

/**
 * Keeps the start and the end of an output in a file without a name, which no run can reach and
 * no crash leaves behind. The file's second half is a ring. Sizes are in bytes at each end.
 */
export class SpooledOutput {
  /** Serves for a short output, and for any if the disk is full. */
  private readonly brief: BoundedOutput;
  private total = 0;
  private endOfHead = 0;

  private constructor(
    private file: FileHandle | null,
    private readonly sizes: typeof SIZES,
  ) {
    this.brief = new BoundedOutput(sizes.inMemory);
  }

  static async open(dir: string, sizes = SIZES): Promise<SpooledOutput> {
    const path = join(dir, `output-${randomUUID()}`);
    const file = await open(path, 'wx+', 0o600).catch(() => null);
    if (file) await unlink(path);
    return new SpooledOutput(file, sizes);
  }

  /** Does not return before the system has the bytes, so that none queue up here. */
  write(chunk: Buffer): void {
    this.brief.write(chunk);
    try {
      for (let rest = chunk; this.file && rest.length > 0;) {
        const { position, room } = this.placeOf(this.total);
        const written = writeSync(this.file.fd, rest, 0, Math.min(rest.length, room), position);
        const lineEnd = this.total < this.sizes.onDisk ? rest.lastIndexOf('\n', written - 1) : -1;
        if (lineEnd >= 0) this.endOfHead = this.total + lineEnd + 1;
        this.total += written;
        rest = rest.subarray(written);
      }
    } catch {
      void this.close();
    }
  }

  /** Once all is written. Pieces can be read until `close`. */
  text(): LogText {
    // A workflow can have any number of steps, and all runs share the worker's descriptors.
    if (this.brief.isWhole && this.total <= 2 * this.sizes.onDisk) void this.close();
    const { file } = this;
    if (!file) return this.brief.text();
    return { [Symbol.asyncIterator]: () => this.pieces(file) };
  }

  async close(): Promise<void> {
    const { file } = this;
    this.file = null;
    await file?.close().catch(() => {});
  }

  private async *pieces(file: FileHandle): AsyncGenerator<string> {
    const { total, endOfHead } = this;
    if (total <= 2 * this.sizes.onDisk) return yield* decode(this.read(file, 0, total));
    // Only whole lines are kept, because redaction would not recognise half of a secret.
    let startOfTail = total - this.sizes.onDisk;
    for await (const bytes of this.read(file, startOfTail, total)) {
      const lineEnd = bytes.indexOf('\n') + 1;
      startOfTail += lineEnd || bytes.length;
      if (lineEnd > 0) break;
    }
    yield* decode(this.read(file, 0, endOfHead));
    yield leftOutNote(startOfTail - endOfHead);
    yield* decode(this.read(file, startOfTail, total));
  }

  /** Each piece overwrites the last. */
  private async *read(file: FileHandle, from: number, to: number): AsyncGenerator<Buffer> {
    const buffer = Buffer.alloc(this.sizes.piece);
    for (let offset = from; offset < to;) {
      const { position, room } = this.placeOf(offset);
      const length = Math.min(buffer.length, room, to - offset);
      const { bytesRead } = await file.read(buffer, 0, length, position);
      if (bytesRead === 0) throw new Error("a step's output ends early");
      yield buffer.subarray(0, bytesRead);
      offset += bytesRead;
    }
  }

  /** Where the file has that byte of the output, and how many follow it there. */
  private placeOf(offset: number): { position: number; room: number } {
    const half = this.sizes.onDisk;
    const inHalf = offset % half;
    return { position: offset < half ? inHalf : half + inHalf, room: half - inHalf };
  }
}

async function* decode(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new StringDecoder('utf8');
  for await (const chunk of chunks) yield decoder.write(chunk);
  yield decoder.end();
}
