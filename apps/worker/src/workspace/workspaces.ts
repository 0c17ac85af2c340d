import { once } from 'node:events';
import { mkdir, readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { makeRunDirs } from '#sandbox/open-sandbox';
import type { RunPaths } from '#sandbox/sandbox';
import { wipe } from './wipe.js';

export interface Workspace extends RunPaths {
  /** Holds the run's directories, and beside them the worker's own files, which no sandbox shows. */
  root: string;
  wipeAndFree(): Promise<void>;
}

export class Workspaces {
  private readonly inUse = new Map<string, AbortSignal>();

  private constructor(readonly dir: string) {}

  /** Wipes whatever a crash has left. */
  static async emptied(dir: string): Promise<Workspaces> {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    for (const name of await readdir(dir)) await wipe(join(dir, name));
    return new Workspaces(await realpath(dir));
  }

  /** Waits while another run has a workspace of this name. */
  async take(name: string, stop: AbortSignal): Promise<Workspace> {
    if (!/^\w[\w.-]*$/.test(name)) throw new Error(`"${name}" cannot name a workspace`);
    for (let other = this.inUse.get(name); other; other = this.inUse.get(name)) {
      await once(other, 'abort', { signal: stop });
    }
    const freed = new AbortController();
    this.inUse.set(name, freed.signal);
    const root = join(this.dir, name);
    const wipeAndFree = () =>
      wipe(root).finally(() => {
        this.inUse.delete(name);
        freed.abort();
      });
    try {
      await mkdir(root, { mode: 0o700 });
      return { ...(await makeRunDirs(root)), root, wipeAndFree };
    } catch (error) {
      await wipeAndFree();
      throw error;
    }
  }
}
