import type { SpawnOptions } from 'node:child_process';
import { chown, copyFile, link, mkdir, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '#core/errors';

const NOBODY = 65534;

/** How to run any `gitea` command against one installation. */
export interface GiteaHome {
  program: string;
  args: string[];
  options: Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'>;
}

export async function prepareHome(binary: string, dir: string, appIni: string): Promise<GiteaHome> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const config = join(dir, 'app.ini');
  await writeFile(config, appIni, { mode: 0o600 });
  const args = ['--work-path', dir, '--config', config];
  const env = { PATH: process.env.PATH, HOME: dir, USER: process.env.USER };
  if (process.getuid?.() !== 0) return { program: binary, args, options: { cwd: dir, env } };

  // Gitea refuses to run as root, so root runs it as nobody.
  const closed = await findClosedParent(dir);
  if (closed) {
    throw new UserError(
      `Gitea refuses to run as root, and the user nobody cannot enter ${closed}. ` +
        'Keep its data directly under /tmp, or run this as another user.',
    );
  }
  await chown(dir, NOBODY, NOBODY);
  await chown(config, NOBODY, NOBODY);
  return {
    program: await bringWithinReach(binary, dir),
    args,
    options: { cwd: dir, env: { ...env, USER: 'nobody' }, uid: NOBODY, gid: NOBODY },
  };
}

async function bringWithinReach(binary: string, dir: string): Promise<string> {
  const original = await realpath(binary);
  if (!(await findClosedParent(original))) return original;
  const copy = join(dir, 'gitea');
  await rm(copy, { force: true });
  await link(original, copy).catch(() => copyFile(original, copy));
  return copy;
}

/** The nearest directory above `path` that other users cannot pass through. */
async function findClosedParent(path: string): Promise<string | null> {
  for (let dir = dirname(await realpath(path)); dir !== dirname(dir); dir = dirname(dir)) {
    if (((await stat(dir)).mode & 0o001) === 0) return dir;
  }
  return null;
}
