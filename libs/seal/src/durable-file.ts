import { mkdir, open, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Readable } from 'node:stream';

/** Creates a file that only its owner can read, and resolves when the content is on disk. */
export async function writeSynced(file: string, data: string | Readable): Promise<void> {
  const handle = await open(file, 'wx', 0o600);
  try {
    await writeFile(handle, data);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** A new, renamed or removed name survives a power cut only after this. */
export async function syncDirectory(dir: string): Promise<void> {
  const handle = await open(dir, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export async function makeSyncedDirectory(dir: string): Promise<void> {
  const topmost = await mkdir(resolve(dir), { recursive: true, mode: 0o700 });
  if (topmost === undefined) return;
  for (let made = resolve(dir); made.length >= topmost.length; made = dirname(made)) {
    await syncDirectory(dirname(made));
  }
}
