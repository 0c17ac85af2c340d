import { createWriteStream } from 'node:fs';
import { chmod, lstat, lutimes, mkdir, open, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { UserError } from '#core/errors';
import { isLinkFree } from '../workspace/plain-files.js';
import { hostPathOf } from '../workspace/walk-tree.js';
import type { Workspace } from '../workspace/workspaces.js';
import { entrySchema, FORMAT_LINE, manifestSchema, RecordReader, type Manifest } from './format.js';

/** Reads `bundle` to its end, which is what authenticates it, and only then changes the checkout. */
export async function restoreBundle(bundle: Readable, workspace: Workspace): Promise<Manifest> {
  const path = join(workspace.root, 'bundle');
  await pipeline(bundle, createGunzip(), createWriteStream(path, { flags: 'wx' }));
  const file = await open(path);
  try {
    const reader = new RecordReader(file);
    if (!(await reader.bytes(FORMAT_LINE.length)).equals(FORMAT_LINE)) {
      throw new UserError('The plan was made by another version of Planlock. Plan again.');
    }
    const manifest = await reader.record(manifestSchema);
    await restoreEntries(reader, workspace);
    return manifest;
  } finally {
    await file.close();
    await rm(path);
  }
}

async function restoreEntries(reader: RecordReader, workspace: Workspace): Promise<void> {
  const directories: { path: Buffer; mode: number }[] = [];
  const next = () => reader.record(entrySchema);
  for (let entry = await next(); entry.kind !== 'end'; entry = await next()) {
    const path = hostPathOf(workspace[entry.tree], entry.path);
    if (!(await isLinkFree(path.subarray(0, path.lastIndexOf('/'))))) {
      if (entry.kind === 'deleted') continue;
      throw new Error('the bundle holds a path that leads through a link');
    }
    const existing = await lstat(path).catch(() => null);
    const stays = entry.kind === 'directory' && existing?.isDirectory();
    if (existing && !stays) await rm(path, { recursive: true });

    if (entry.kind === 'directory') {
      if (!stays) await mkdir(path);
      directories.unshift({ path, mode: entry.mode });
    } else if (entry.kind === 'symlink') {
      await symlink(Buffer.from(entry.target, 'latin1'), path);
    } else if (entry.kind === 'file') {
      await writeFile(path, reader.content(entry.size), { flag: 'wx' });
      await chmod(path, entry.mode);
      await lutimes(path, new Date(entry.mtimeMs), new Date(entry.mtimeMs));
    }
  }
  // Last, and children first: a read-only directory could not have been filled.
  for (const { path, mode } of directories) if (await isLinkFree(path)) await chmod(path, mode);
}
