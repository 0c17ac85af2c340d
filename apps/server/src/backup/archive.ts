import { createHash, type Hash } from 'node:crypto';
import { appendFileSync, createReadStream, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Header, Parser, Pax, type ReadEntry } from 'tar';
import { z } from 'zod';
import { codeOf, messageOf, UserError } from '#core/errors';
import { isArtifactId } from '#seal/artifact-store';
import { newSealKey, SealBrokenError } from '#seal/cipher';
import type { KeyRing } from '#seal/key-ring';

// A backup is a gzipped tar of the label, the database, the artifacts and the seal, in that order.

const VERSION = 1;
const BLOCK = 512;
const LABEL = 'planlock-backup.json';
const SEAL = 'seal';
export const DATABASE = 'planlock.db';
export const ARTIFACTS = 'artifacts';

const versioned = z.object({ version: z.int() });
const label = z.object({ version: z.literal(VERSION), takenAt: z.iso.datetime() });

export interface Member {
  path: string;
  size: number;
  content: AsyncIterable<Buffer> | Iterable<Buffer>;
}

export function memberOf(path: string, content: Buffer): Member {
  return { path, size: content.length, content: [content] };
}

/** The seal is a key wrapped for this context, so only a holder of a master key can make one. */
const sealContext = (contents: Hash) => `backup:${contents.digest('hex')}`;

function announce(contents: Hash, { path, size }: Pick<Member, 'path' | 'size'>): void {
  contents.update(`${path}\0${size}\0`);
}

/** The tar, not yet compressed. */
export async function* packArchive(
  takenAt: Date,
  members: AsyncIterable<Member>,
  ring: KeyRing,
): AsyncGenerator<Buffer> {
  const contents = createHash('sha256');
  async function* pack(member: Member, hash?: Hash) {
    const { path, size } = member;
    const block = Buffer.alloc(BLOCK);
    const header = new Header({ path, size, type: 'File', mode: 0o600, mtime: takenAt });
    if (header.encode(block)) yield new Pax({ path, size }).encode();
    yield block;
    if (hash) announce(hash, member);
    for await (const chunk of member.content) {
      hash?.update(chunk);
      yield chunk;
    }
    if (size % BLOCK > 0) yield Buffer.alloc(BLOCK - (size % BLOCK));
  }
  const text = `${JSON.stringify({ version: VERSION, takenAt })}\n`;
  yield* pack(memberOf(LABEL, Buffer.from(text)), contents);
  for await (const member of members) yield* pack(member, contents);
  yield* pack(memberOf(SEAL, Buffer.from(ring.wrap(newSealKey(sealContext(contents))))));
  yield Buffer.alloc(2 * BLOCK);
}

/** Unpacks into an empty directory, which is to be trusted only if this resolves. */
export async function unpackArchive(
  file: string,
  dir: string,
  ring: KeyRing,
): Promise<{ takenAt: string }> {
  const contents = createHash('sha256');
  const read = (path: string) => readFileSync(join(dir, path), 'utf8');
  let last: string | null = null;
  // The parser calls this within `write`, so writing at once keeps only one chunk in memory.
  const take = (entry: ReadEntry) => {
    if (last === LABEL) refuseNewer(file, read(LABEL));
    if (entry.ignore || entry.type !== 'File' || !mayFollow(last, entry.path)) {
      throw new Error(`${JSON.stringify(entry.path)} does not belong there`);
    }
    last = entry.path;
    const hash = entry.path === SEAL ? null : contents;
    const target = join(dir, entry.path);
    if (hash) announce(hash, entry);
    writeFileSync(target, '', { flag: 'wx', mode: 0o600 });
    entry.on('data', (chunk) => {
      hash?.update(chunk);
      appendFileSync(target, chunk);
    });
  };
  try {
    mkdirSync(join(dir, ARTIFACTS));
    const parser = new Parser({ strict: true }).on('entry', take).on('ignoredEntry', take);
    // A fault in reading is thrown by the loop.
    const tar: AsyncIterable<Buffer> = pipeline(createReadStream(file), createGunzip(), () => {});
    for await (const chunk of tar) parser.write(chunk);
    parser.end();
    if (last !== SEAL) throw new Error('it ends before its seal');
    checkSeal(file, () => ring.unwrap(read(SEAL), sealContext(contents)));
    return label.parse(JSON.parse(read(LABEL)));
  } catch (error) {
    throw explain(file, error);
  }
}

function mayFollow(last: string | null, path: string): boolean {
  if (last === null) return path === LABEL;
  if (last === LABEL) return path === DATABASE;
  const isArtifact =
    path.startsWith(`${ARTIFACTS}/`) && isArtifactId(path.slice(ARTIFACTS.length + 1));
  return last !== SEAL && (isArtifact || path === SEAL);
}

function refuseNewer(file: string, labelText: string): void {
  const { version } = versioned.parse(JSON.parse(labelText));
  if (version <= VERSION) return;
  throw new UserError(
    `${file} is a backup of format ${version}, from a newer Planlock. Restore it with that version or a later one.`,
  );
}

function checkSeal(file: string, unwrap: () => unknown): void {
  try {
    unwrap();
  } catch (error) {
    throw error instanceof SealBrokenError
      ? new Error('its content does not match its seal')
      : new UserError(`${file}: ${messageOf(error)}`);
  }
}

function explain(file: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  if (error instanceof Error && 'syscall' in error && codeOf(error) !== 'EEXIST') {
    return new UserError(
      `Cannot unpack ${file} (${error.message}). Check its path, and that the data dir has room.`,
    );
  }
  return new UserError(
    `${file} is cut short, was altered, or is not a Planlock backup: ${messageOf(error)}. Nothing was restored. Use another copy.`,
  );
}
