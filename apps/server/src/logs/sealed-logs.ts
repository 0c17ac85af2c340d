import { Injectable } from '@nestjs/common';
import type { LogText } from '#core/log-text';
import { ArtifactMissingError } from '#seal/artifact-store';
import { Database, type Transaction } from '../database/database.js';
import { Vault, type Sealed } from '../vault/vault.js';
import { sizeOf } from './fresh-lines.js';
import { openedLogs } from './opened-logs.js';

/** `shown`: the final log without hidden steps. `partial`: the live one, where no final one came. */
export type LogKind = 'shown' | 'partial';

function artifactOf(kind: LogKind, runId: string): Sealed {
  return { id: `${kind}-log-${runId}`, context: `${kind}-log:${runId}` };
}

/** The logs that readers may see, in the store. */
@Injectable()
export class SealedLogs {
  private readonly opened = openedLogs<string[]>(sizeOf);

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  write(kind: LogKind, runId: string, text: LogText): Promise<void> {
    return this.vault.write(artifactOf(kind, runId), text);
  }

  /** Only for a run that has ended, whose logs no longer change. */
  async read(kind: LogKind, runId: string): Promise<string[] | null> {
    const sealed = artifactOf(kind, runId);
    // Before the cache, as another server may have destroyed it.
    if (!(await this.database.read((tx) => this.vault.findKey(tx, sealed)))) return null;
    const cached = this.opened.get(sealed.id);
    if (cached) return cached;
    try {
      const text = (await this.vault.read(sealed)).toString();
      const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n');
      this.opened.set(sealed.id, lines);
      return lines;
    } catch (error) {
      // The key is made first, so a write that is under way or has failed leaves one.
      if (error instanceof ArtifactMissingError) return null;
      if (!(await this.database.read((tx) => this.vault.findKey(tx, sealed)))) return null;
      throw error;
    }
  }

  destroy(tx: Transaction, kind: LogKind, runId: string): Promise<void> {
    return this.vault.destroy(tx, artifactOf(kind, runId).id);
  }
}
