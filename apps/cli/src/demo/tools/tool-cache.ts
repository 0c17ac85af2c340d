import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { codeOf, messageOf, UserError } from '#core/errors';
import type { Package } from './catalog.js';
import { isExecutable, type Host } from './host.js';

export const TOOLS_DIR_VARIABLE = 'PLANLOCK_TOOLS_DIR';

const SCRATCH_PREFIX = 'partial-';
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export function toolCacheDir(host: Host): string {
  const { [TOOLS_DIR_VARIABLE]: chosen, XDG_CACHE_HOME: xdg, HOME: home } = host.env;
  if (chosen) return resolve(chosen);
  // Root's home is closed to the user that Gitea runs as.
  if (host.isRoot) {
    return `${host.platform.os === 'darwin' ? '/Library/Caches' : '/var/cache'}/planlock/tools`;
  }
  const base = xdg && isAbsolute(xdg) ? xdg : join(home || homedir(), '.cache');
  return join(base, 'planlock', 'tools');
}

/**
 * Entries are built aside and renamed into place. So an entry that exists is complete, and two
 * installers need no lock: the second to finish drops its copy.
 */
export class ToolCache {
  constructor(readonly dir: string) {}

  programPath(program: Package): string {
    return join(this.dir, entryName(program), program.name);
  }

  mirrorPath(providers: Package[]): string {
    return join(this.dir, ['providers', ...providers.map(entryName)].join('-'));
  }

  async prepare(): Promise<void> {
    try {
      await mkdir(this.dir, { recursive: true });
      await this.withScratch(() => this.removeAbandonedScratch());
    } catch (error) {
      throw new UserError(
        `Cannot install tools in ${this.dir} (${codeOf(error) ?? messageOf(error)}). Set ${TOOLS_DIR_VARIABLE} to a directory that you can write to.`,
      );
    }
  }

  async newDirectory(prefix: string): Promise<string> {
    const dir = await mkdtemp(join(this.dir, prefix));
    await chmod(dir, 0o755);
    return dir;
  }

  async withScratch<T>(work: (dir: string) => Promise<T>): Promise<T> {
    const dir = await this.newDirectory(SCRATCH_PREFIX);
    try {
      return await work(dir);
    } finally {
      await rm(dir, { recursive: true, force: true });
    }
  }

  /** False if another installer was first. */
  publish(entry: string, fill: (dir: string) => Promise<void>): Promise<boolean> {
    return this.withScratch(async (dir) => {
      await fill(dir);
      try {
        await rename(dir, entry);
        return true;
      } catch (error) {
        if (existsSync(entry)) return false;
        throw error;
      }
    });
  }

  /** A cache cleaner may have taken an entry's program and left its directory. */
  async removeIfBroken(program: Package): Promise<void> {
    const file = this.programPath(program);
    if (existsSync(dirname(file)) && !isExecutable(file)) {
      await rm(dirname(file), { recursive: true, force: true });
    }
  }

  private async removeAbandonedScratch(): Promise<void> {
    for (const name of await readdir(this.dir)) {
      if (!name.startsWith(SCRATCH_PREFIX)) continue;
      const dir = join(this.dir, name);
      const stats = await stat(dir).catch(() => null);
      if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) {
        await rm(dir, { recursive: true, force: true });
      }
    }
  }
}

function entryName({ name, version }: Package): string {
  return `${name}-${version}`;
}
