import { randomUUID } from 'node:crypto';
import { open, readdir, rename, rm, stat, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { codeOf } from '#core/errors';
import {
  ArtifactMissingError,
  ArtifactStore,
  assertArtifactId,
  isArtifactId,
} from './artifact-store.js';
import { makeSyncedDirectory, syncDirectory, writeSynced } from './durable-file.js';

const DRAFT_PREFIX = '.partial-';
/** A younger draft may belong to another process that shares the directory. */
const ABANDONED_AFTER_MS = 10 * 60_000;

/** One file per artifact, named by its id. */
export class DirectoryStore extends ArtifactStore {
  private sweptAt = 0;

  constructor(private readonly dir: string) {
    super();
  }

  async write(id: string, data: Readable): Promise<void> {
    // An error that comes before the file is open is met again when the stream is read.
    data.on('error', () => {});
    const draft = join(this.dir, DRAFT_PREFIX + randomUUID());
    try {
      const file = this.fileOf(id);
      await makeSyncedDirectory(this.dir);
      await this.removeAbandonedDrafts();
      await writeSynced(draft, data);
      await rename(draft, file);
      await syncDirectory(this.dir);
    } catch (error) {
      data.destroy();
      await rm(draft, { force: true });
      throw error;
    }
  }

  async read(id: string): Promise<Readable> {
    const handle = await unlessMissing(open(this.fileOf(id)));
    if (!handle) throw new ArtifactMissingError(id);
    return handle.createReadStream();
  }

  async remove(id: string): Promise<void> {
    await unlessMissing(unlink(this.fileOf(id)).then(() => syncDirectory(this.dir)));
  }

  async list(): Promise<string[]> {
    await this.removeAbandonedDrafts();
    return (await this.fileNames()).filter(isArtifactId).toSorted();
  }

  private fileOf(id: string): string {
    assertArtifactId(id);
    return join(this.dir, id);
  }

  private async fileNames(): Promise<string[]> {
    const entries = (await unlessMissing(readdir(this.dir, { withFileTypes: true }))) ?? [];
    return entries.filter((entry) => entry.isFile()).map((entry) => entry.name);
  }

  private async removeAbandonedDrafts(): Promise<void> {
    const cutoff = Date.now() - ABANDONED_AFTER_MS;
    if (this.sweptAt > cutoff) return;
    this.sweptAt = Date.now();
    for (const name of await this.fileNames()) {
      if (!name.startsWith(DRAFT_PREFIX)) continue;
      const draft = join(this.dir, name);
      const stats = await unlessMissing(stat(draft));
      if (stats && stats.mtimeMs < cutoff) await rm(draft, { force: true });
    }
  }
}

async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
