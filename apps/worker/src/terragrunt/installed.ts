import { constants } from 'node:fs';
import { copyFile, link, stat } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import { digestOfPlainFile } from '../workspace/plain-files.js';

const digests = new LRUCache<string, string>({ max: 8 });

/**
 * Puts Terragrunt among a run's read-only tools, and returns its digest. That stands for its
 * version, which some builds give as "latest".
 */
export async function lendTerragrunt(binary: string, target: string): Promise<string> {
  const { dev, ino, size, mtimeMs } = await stat(binary);
  await link(binary, target).catch(() => copyFile(binary, target, constants.COPYFILE_FICLONE));
  const key = JSON.stringify([binary, dev, ino, size, mtimeMs]);
  const digest = digests.get(key) ?? (await digestOfPlainFile(target));
  if (digest === null) throw new Error(`${binary} is not a regular file`);
  digests.set(key, digest);
  return digest;
}
