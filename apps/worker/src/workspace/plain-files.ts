import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import { lstat, open, realpath, type FileHandle } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import { UserError } from '#core/errors';

// A run can turn any of its paths into a link to the host's files, or into a FIFO. So the worker
// reads a run's files only through these functions, and only while none of its processes is alive.

const MAX_READ_BYTES = 500 * 1024 * 1024;

/** Whether `path` exists, and no part of it is a link. */
export async function isLinkFree(path: string | Buffer): Promise<boolean> {
  const real = await realpath(path, { encoding: 'buffer' }).catch(() => null);
  return real?.equals(Buffer.from(path)) ?? false;
}

export async function isPlainFile(path: string | Buffer): Promise<boolean> {
  return (await isLinkFree(path)) && (await lstat(path)).isFile();
}

/** Null unless `path` is a regular file, reached without links. */
export async function readPlainFile(path: string | Buffer): Promise<Buffer | null> {
  if (!(await isPlainFile(path))) return null;
  const file = await openWithoutFollowing(path);
  try {
    if ((await file.stat()).size <= MAX_READ_BYTES) return await file.readFile();
    throw new UserError(`${basename(path.toString())} is larger than 500 MiB.`);
  } finally {
    await file.close();
  }
}

export async function streamPlainFile(path: string | Buffer): Promise<Readable> {
  if (!(await isPlainFile(path))) throw new Error(`${path.toString()} is not a regular file`);
  return (await openWithoutFollowing(path)).createReadStream();
}

export async function digestOfPlainFile(path: string | Buffer): Promise<string | null> {
  if (!(await isPlainFile(path))) return null;
  const hash = createHash('sha256');
  for await (const chunk of await streamPlainFile(path)) hash.update(chunk);
  return hash.digest('hex');
}

function openWithoutFollowing(path: string | Buffer): Promise<FileHandle> {
  return open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
}
