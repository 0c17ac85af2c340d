import { createPublicKey } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Between } from 'typeorm';
import { canonicalJson, sha256 } from '#core/digest';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Installation } from '../vault/installation.js';
import { EMPTY_CHAIN, type AuditEntry, type AuditEvent, type ChainHead } from './audit-event.js';
import { AuditIndexRow } from './audit-index.entity.js';
import { AuditCheckpoint, AuditRow } from './audit.entities.js';
import { eventLine, headerLine, signatureLine, signHead } from './export-format.js';
import { indexRowOf } from './index-row.js';

const EXPORT_PAGE = 1000;

@Injectable()
export class AuditLog {
  constructor(
    private readonly database: Database,
    private readonly installation: Installation,
    @InjectRuntime() private readonly runtime: Pick<Runtime, 'now'>,
  ) {}

  async record(tx: Transaction, entry: AuditEntry): Promise<void> {
    const head = await this.head(tx);
    const event: AuditEvent = {
      ...entry,
      seq: head.seq + 1,
      time: new Date(this.runtime.now()).toISOString(),
      previous: head.hash,
    };
    const body = canonicalJson(event);
    await tx.insert(AuditRow, { seq: event.seq, body, hash: sha256(body) });
    // A row left behind by a deleted event must not keep the log from going on.
    await tx.upsert(AuditIndexRow, indexRowOf(event), ['seq']);
  }

  /** Signs the chain as it stands, and returns its head. */
  async checkpoint(tx: Transaction): Promise<ChainHead> {
    const head = await this.head(tx);
    if (head.seq > 0 && !(await tx.existsBy(AuditCheckpoint, { seq: head.seq }))) {
      const signature = signHead('checkpoint', head, this.installation.auditKey);
      await tx.insert(AuditCheckpoint, { ...head, signature });
    }
    return head;
  }

  publicKeyPem(): string {
    const key = createPublicKey(this.installation.auditKey);
    return key.export({ type: 'spki', format: 'pem' }).toString();
  }

  /** JSON Lines, read a page at a time so that the server keeps working meanwhile. */
  async *export(): AsyncGenerator<string> {
    const head = await this.database.read((tx) => this.head(tx));
    yield `${headerLine()}\n`;
    for (let first = 1; first <= head.seq; first += EXPORT_PAGE) {
      const last = Math.min(first + EXPORT_PAGE - 1, head.seq);
      const lines = await this.database.read((tx) => this.linesBetween(tx, first, last));
      yield lines.map((line) => `${line}\n`).join('');
      await nextTurn();
    }
    const signature = signHead('end', head, this.installation.auditKey);
    yield `${signatureLine('end', { ...head, signature })}\n`;
  }

  private async linesBetween(tx: Transaction, first: number, last: number): Promise<string[]> {
    const where = { seq: Between(first, last) };
    const rows = await tx.findBy(AuditRow, where);
    const checkpoints = await tx.findBy(AuditCheckpoint, where);
    return [
      ...rows.map((row) => ({ seq: row.seq, line: eventLine(row) })),
      ...checkpoints.map((row) => ({ seq: row.seq, line: signatureLine('checkpoint', row) })),
    ]
      .toSorted((a, b) => a.seq - b.seq)
      .map(({ line }) => line);
  }

  async head(tx: Transaction): Promise<ChainHead> {
    const [last] = await tx.find(AuditRow, { order: { seq: 'DESC' }, take: 1 });
    return last ? { seq: last.seq, hash: last.hash } : EMPTY_CHAIN;
  }
}
