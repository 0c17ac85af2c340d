import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ArtifactMissingError } from '#seal/artifact-store';
import { Database } from '../database/database.js';
import { Vault, type Sealed } from '../vault/vault.js';

/** `shown`: the final log without hidden steps. `partial`: a copy of the live one. */
export type LogKind = 'shown' | 'partial';

const CACHED_LOGS = 16;
const CACHED_SIZE = 128_000_000;

function artifactOf(kind: LogKind, runId: string): Sealed {
  return { id: `${kind}-log-${runId}`, context: `${kind}-log:${runId}` };
}

/** The logs that readers may see, at rest. The last few stay open, as they are read page by page. */
@Injectable()
export class SealedLogs {
  private readonly opened = new LRUCache<string, string[]>({
    max: CACHED_LOGS,
    maxSize: CACHED_SIZE,
    sizeCalculation: (lines) => lines.reduce((size, line) => size + line.length + 32, 1),
  });

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  async write(kind: LogKind, runId: string, text: string): Promise<void> {
    const sealed = artifactOf(kind, runId);
    await this.vault.write(sealed, Buffer.from(text));
    this.opened.delete(sealed.id);
  }

  async has(kind: LogKind, runId: string): Promise<boolean> {
    const sealed = artifactOf(kind, runId);
    return (await this.database.transaction((tx) => this.vault.findKey(tx, sealed))) !== null;
  }

  async read(kind: LogKind, runId: string): Promise<string[] | null> {
    const sealed = artifactOf(kind, runId);
    const cached = this.opened.get(sealed.id);
    if (cached) return cached;
    if (!(await this.has(kind, runId))) return null;
    try {
      const text = (await this.vault.read(sealed)).toString();
      const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n');
      this.opened.set(sealed.id, lines);
      return lines;
    } catch (error) {
      // The key is made first, so a write that is under way or has failed leaves one.
      if (error instanceof ArtifactMissingError) return null;
      throw error;
    }
  }

  async destroy(kind: LogKind, runId: string): Promise<void> {
    const { id } = artifactOf(kind, runId);
    await this.database.transaction((tx) => this.vault.destroy(tx, id));
    this.opened.delete(id);
  }
}
