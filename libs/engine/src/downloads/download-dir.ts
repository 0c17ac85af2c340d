import { mkdir, mkdtemp, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, UserError } from '#core/errors';

const ABANDONED_AFTER_MS = 24 * 60 * 60_000;
const ARCHITECTURES: Record<string, string> = { x64: 'amd64', ia32: '386' };

/** As the engines name it. */
export const PLATFORM = `${process.platform}_${ARCHITECTURES[process.arch] ?? process.arch}`;

async function exists(path: string): Promise<boolean> {
  return (await stat(path).catch(() => null)) !== null;
}

/** After a power cut, a name that was published must not lead to a short file. */
async function flush(dir: string): Promise<void> {
  for (const name of await readdir(dir, { recursive: true })) {
    const file = await open(join(dir, name));
    await file.sync().finally(() => file.close());
  }
}

/** Holds directories that appear whole or not at all, and never change. Processes may share it. */
export class DownloadDir {
  private readonly pending = new Map<string, Promise<void>>();
  private readonly scratch: string;

  private constructor(private readonly root: string) {
    this.scratch = join(root, 'partial');
  }

  static async open(root: string): Promise<DownloadDir> {
    const dir = new DownloadDir(root);
    await mkdir(dir.scratch, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
      throw new UserError(`${root} cannot be made (${codeOf(error)}). Correct --download-dir.`);
    });
    for (const name of await readdir(dir.scratch)) {
      const path = join(dir.scratch, name);
      const { mtimeMs } = await stat(path).catch(() => ({ mtimeMs: Infinity }));
      // A younger one may be another process's work.
      if (Date.now() - mtimeMs > ABANDONED_AFTER_MS)
        await rm(path, { recursive: true, force: true });
    }
    return dir;
  }

  pathOf(entry: string): string {
    return join(this.root, entry);
  }

  /** Calls `fill` unless the entry is there or on its way. `download` is a free file name. */
  async ensure(
    entry: string,
    fill: (dir: string, download: string) => Promise<void>,
  ): Promise<string> {
    const path = this.pathOf(entry);
    const work =
      this.pending.get(path) ?? this.publish(path, fill).finally(() => this.pending.delete(path));
    this.pending.set(path, work);
    await work;
    return path;
  }

  private async publish(path: string, fill: (dir: string, download: string) => Promise<void>) {
    if (await exists(path)) return;
    const scratch = await mkdtemp(join(this.scratch, 'entry-'));
    try {
      const dir = join(scratch, 'content');
      await mkdir(dir);
      await fill(dir, join(scratch, 'download'));
      await flush(dir);
      await mkdir(dirname(path), { recursive: true });
      await rename(dir, path).catch(async (error: unknown) => {
        // Another process was first, with the same content.
        if (!(await exists(path))) throw error;
      });
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
}
