import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const exec = promisify(execFile);

/**
 * Removes a tree that a run has had its hands on. Links are removed, never followed. Node's own
 * `rm` is slower, and fails on a tree deeper than a path can be long.
 */
export async function wipe(path: string): Promise<void> {
  const remove = () => exec('rm', ['-rf', '--', path]);
  await remove().catch(async () => {
    await exec('chmod', ['-R', 'u+rwX', path]).catch(() => {});
    await remove();
  });
}
