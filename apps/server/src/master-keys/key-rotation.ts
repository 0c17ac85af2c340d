import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { IsNull, Like, MoreThan, Not } from 'typeorm';
import { UserError } from '#core/errors';
import { KeyRing } from '#seal/key-ring';
import { SYSTEM } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { FleetNode } from '../fleet/node.entity.js';
import { SigningKeys } from '../identity/signing-keys.js';
import { DataKey } from '../vault/data-key.entity.js';
import { Installation } from '../vault/installation.js';
import { KeyHolder, WrappingKey } from '../vault/master-key.entities.js';
import { releasedContexts } from './released-contexts.js';
import type { RotationOrder, RotationResult } from './rotation-files.js';

/** Small, as every other transaction waits for each. */
const BATCH = 100;
const MOST_NAMED = 10;
/** Servers check in every few seconds, whatever their lease time-out. */
const GONE_AFTER_MS = 60_000;

@Injectable()
export class KeyRotation {
  constructor(
    private readonly database: Database,
    private readonly ring: KeyRing,
    private readonly signingKeys: SigningKeys,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Pick<Runtime, 'now'>,
  ) {}

  /** Has new data wrapped under this key, unless servers lack it. Returns their host names. */
  async switchTo(tx: Transaction, keyId: string): Promise<string[]> {
    const from = await this.wrappingKeyId(tx);
    const lacking = await this.serversWithout(tx, keyId);
    await tx.upsert(WrappingKey, { id: 1, keyId: lacking.length > 0 ? from : keyId }, ['id']);
    if (lacking.length === 0 && from !== keyId) await this.record(tx, 'switched', { from, keyId });
    return lacking;
  }

  async wrappingKeyId(tx: Transaction): Promise<string> {
    return (await tx.findOneBy(WrappingKey, { id: 1 }))?.keyId ?? Installation.masterKeyId(tx);
  }

  /**
   * After `switchTo`, so no row under an older key can appear behind it. It can be cut off anywhere.
   * The installation's secrets come last: until then, no server starts without the old key.
   */
  async rewrapAll(order: RotationOrder, signal?: AbortSignal): Promise<RotationResult> {
    const { keyId } = order;
    const result: RotationResult = { keyId, rewrapped: 0, failed: 0, examples: [], revoked: 0 };
    for (let after: string | null = ''; after !== null; await nextTurn()) {
      signal?.throwIfAborted();
      const from: string = after;
      after = await this.database.transaction((tx) => this.rewrapBatch(tx, from, result));
    }
    if (order.revokeSigningKeys) result.revoked = await this.signingKeys.revokeAll();
    await this.database.transaction(async (tx) => {
      await this.checkStillWrapping(tx, keyId);
      result.rewrapped += await Installation.rewrap(tx, this.ring, keyId);
      await this.record(tx, result.failed > 0 ? 'incomplete' : 'ok', result);
    });
    await this.database.scrub();
    return result;
  }

  /** Returns the last id, or null at the end. */
  private async rewrapBatch(tx: Transaction, after: string, result: RotationResult) {
    await this.checkStillWrapping(tx, result.keyId);
    const rows = await tx.find(DataKey, {
      select: { id: true, wrapped: true, context: true },
      where: { id: MoreThan(after), wrapped: Not(Like(`v1.${result.keyId}.%`)) },
      order: { id: 'ASC' },
      take: BATCH,
    });
    const older = rows.flatMap(({ id, context }) => (context ? [] : id));
    const derived = await releasedContexts(tx, older);
    for (const row of rows) {
      const context = row.context ?? derived.get(row.id);
      if (context === undefined) continue;
      let wrapped: string;
      try {
        wrapped = this.ring.wrap(this.ring.unwrap(row.wrapped, context), result.keyId);
      } catch {
        // It is damaged, or under a key that the file lacks. The others must not wait for it.
        if (++result.failed <= MOST_NAMED) result.examples.push(row.id);
        continue;
      }
      await tx.update(DataKey, row.id, { wrapped, context });
      result.rewrapped++;
    }
    return rows.at(-1)?.id ?? null;
  }

  private async checkStillWrapping(tx: Transaction, keyId: string): Promise<void> {
    const current = await this.wrappingKeyId(tx);
    if (current === keyId) return;
    throw new UserError(
      `Key ${current} has taken the place of ${keyId} meanwhile. Nothing is lost. Give every server the same key file, and run this again.`,
    );
  }

  /** A server of an earlier release reports no keys, and so counts as lacking it. */
  private async serversWithout(tx: Transaction, keyId: string): Promise<string[]> {
    if (!this.database.isShared) return [];
    const seenAt = MoreThan(this.runtime.now() - GONE_AFTER_MS);
    const servers = await tx.findBy(FleetNode, { role: 'server', leftAt: IsNull(), seenAt });
    const holders = (await tx.find(KeyHolder)).filter(({ keyIds }) => keyIds.includes(keyId));
    return servers
      .filter(({ id }) => !holders.some(({ nodeId }) => nodeId === id))
      .map(({ hostname, id }) => `${hostname} (${id})`);
  }

  private record(tx: Transaction, outcome: string, details: object): Promise<void> {
    const entry = { action: 'key.rotate', outcome, subject: {}, details } as const;
    return this.audit.record(tx, { ...SYSTEM, ...entry });
  }
}
