import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { constants, gunzipSync, inflateRawSync } from 'node:zlib';

const ZIP_ENTRY = Buffer.from('PK\x03\x04', 'latin1');
const GZIP = Buffer.from([0x1f, 0x8b, 0x08]);
const LENIENT = { finishFlush: constants.Z_SYNC_FLUSH };

/** The files under `dir` that hold `text`, also inside a zip (as a plan file is) or a gzip. */
export function filesHolding(text: string, dir: string): string[] {
  return filesUnder(dir).filter((file) => {
    const content = unlessGone(() => readFileSync(file));
    return content !== undefined && holds(content, text);
  });
}

/** Follows no link, and passes over what a running server removes meanwhile. */
export function filesUnder(dir: string): string[] {
  const entries = unlessGone(() => readdirSync(dir, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) return filesUnder(path);
    return entry.isFile() ? [path] : [];
  });
}

function holds(content: Buffer, text: string): boolean {
  return content.includes(text) || unpack(content).some((inner) => holds(inner, text));
}

function unpack(content: Buffer): Buffer[] {
  const unzip = (rest: Buffer) =>
    inflateRawSync(rest.subarray(30 + rest.readUInt16LE(26) + rest.readUInt16LE(28)), LENIENT);
  return [
    ...atEach(ZIP_ENTRY, content, unzip),
    ...atEach(GZIP, content, (rest) => gunzipSync(rest, LENIENT)),
  ];
}

function atEach(magic: Buffer, content: Buffer, open: (rest: Buffer) => Buffer): Buffer[] {
  const opened: Buffer[] = [];
  for (let at = content.indexOf(magic); at >= 0; at = content.indexOf(magic, at + 1)) {
    try {
      opened.push(open(content.subarray(at)));
    } catch {
      // Those bytes stood there by chance.
    }
  }
  return opened;
}

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
