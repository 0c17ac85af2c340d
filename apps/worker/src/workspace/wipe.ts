import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';

const exec = promisify(execFile);

/** Removes a tree that a run has had its hands on. Links are removed, never followed. */
export async function wipe(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    // Read-only directories, or a tree deeper than a path can be long.
    await exec('chmod', ['-R', 'u+rwX', path]).catch(() => {});
    await exec('rm', ['-rf', path]);
  }
}
