import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import { sha256 } from '#core/digest';
import type { SealKey } from '#core/run-gateway';
import { openBuffer, sealBuffer } from '#seal/cipher';
import { Database, type Transaction } from '../database/database.js';
import type { Run } from '../runs/run.entity.js';
import { DataKey } from '../vault/data-key.entity.js';
import { Vault, type Sealed } from '../vault/vault.js';
import { freshLines } from './fresh-lines.js';
import { LogChunk } from './log-chunk.entity.js';
import { openedLogs } from './opened-logs.js';

type Tail = Omit<LogChunk, 'sealed'>;

export interface LiveLog extends Tail {
  lines: readonly string[];
}

function keyOf(runId: string): Sealed {
  return { id: `live-log-${runId}`, context: `live-log:${runId}` };
}

/** So that a chunk opens only in its own place. */
function forChunk(key: SealKey, { edition, position }: Tail): SealKey {
  return { ...key, context: `${key.context}:${edition}:${position}` };
}

function openChunk(chunk: LogChunk, key: SealKey): string[] {
  const plain = openBuffer(Buffer.from(chunk.sealed, 'base64'), forChunk(key, chunk));
  return JSON.parse(plain.toString());
}

/** What workers have sent so far, in the database, where every server can add to it and read it. */
@Injectable()
export class LiveLogs {
  private readonly opened = openedLogs<LiveLog>(({ size }) => size);

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  /** `from` is the number of the batch's first line, or null for a remark of the server's. */
  async append(tx: Transaction, run: Run, from: number | null, batch: string[]): Promise<void> {
    const { id: runId } = run;
    const edition = `live-${sha256(`edition:${run.leaseDigest}`).slice(0, 16)}`;
    const last = await this.tailOf(tx, runId);
    if (last && last.edition !== edition) await this.remove(tx, runId);
    const before = last?.edition === edition ? last : { position: -1, received: 0, size: 0 };
    const { lines, ...extent } = freshLines(before, from ?? before.received, batch);
    if (lines.length === 0) return;

    const key =
      (await this.vault.findKey(tx, keyOf(runId))) ??
      (await this.vault.createKey(tx, keyOf(runId)));
    const chunk = { ...extent, runId, edition, position: before.position + 1 };
    const sealed = sealBuffer(Buffer.from(JSON.stringify(lines)), forChunk(key, chunk));
    await tx.insert(LogChunk, { ...chunk, sealed: sealed.toString('base64') });
  }

  /** Fetches only the chunks that this server has not opened yet. */
  async read(runId: string): Promise<LiveLog | null> {
    const cached = this.opened.get(runId);
    const found = await this.database.read(async (tx) => {
      const tail = await this.tailOf(tx, runId);
      const key = tail && (await this.vault.findKey(tx, keyOf(runId)));
      if (!tail || !key) return null;
      const known = cached?.edition === tail.edition ? cached : { position: -1, lines: [] };
      const chunks = await tx.find(LogChunk, {
        where: { runId, position: MoreThan(known.position) },
        order: { position: 'ASC' },
      });
      return { tail, key, known, chunks };
    });
    if (!found) {
      this.opened.delete(runId);
      return null;
    }
    const { tail, key, known, chunks } = found;
    const lines = [...known.lines, ...chunks.flatMap((chunk) => openChunk(chunk, key))];
    const log = { ...tail, lines };
    this.opened.set(runId, log);
    return log;
  }

  async remove(tx: Transaction, runId: string): Promise<void> {
    await tx.delete(LogChunk, { runId });
    // Not through the vault, as the store holds nothing under this key.
    await tx.delete(DataKey, { id: keyOf(runId).id });
  }

  /** The runs that have ended without a final log. */
  async listLeftBehind(tx: Transaction): Promise<string[]> {
    const rows: { runId: string }[] = await tx.query(
      `SELECT c."runId" FROM log_chunks c JOIN runs r ON r.id = c."runId"
        WHERE c.position = 0 AND r.status NOT IN ('queued', 'running')`,
    );
    return rows.map(({ runId }) => runId);
  }

  private tailOf(tx: Transaction, runId: string): Promise<Tail | null> {
    return tx.findOne(LogChunk, {
      select: { runId: true, position: true, edition: true, received: true, size: true },
      where: { runId },
      order: { position: 'DESC' },
    });
  }
}
