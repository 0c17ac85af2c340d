import { createPublicKey } from 'node:crypto';
import { UserError } from '#core/errors';
import type { ChainHead } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { verifyExport } from '../audit/verify-export.js';
import { Database, type Transaction } from '../database/database.js';
import type { Installation } from '../vault/installation.js';

/** Lets a service that opens its own transactions see one that has not committed yet. */
class OneTransaction extends Database {
  constructor(private readonly tx: Transaction) {
    super(tx.dataSource);
  }

  override transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return work(this.tx);
  }

  override read<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return work(this.tx);
  }
}

/** Verifies the audit log as `planlock audit verify` would, and returns its head. */
export async function checkChain(tx: Transaction, installation: Installation): Promise<ChainHead> {
  const audit = new AuditLog(new OneTransaction(tx), installation, { now: Date.now });
  async function* lines() {
    for await (const page of audit.export()) yield* page.split('\n');
  }
  const verdict = await verifyExport(lines(), createPublicKey(installation.auditKey));
  if (verdict.valid) return verdict.head;
  throw new UserError(
    `The audit log is not valid: ${verdict.why}. Check the source with \`planlock audit verify\`, and restore a backup from before the damage.`,
  );
}
