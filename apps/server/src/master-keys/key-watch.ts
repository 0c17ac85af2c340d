import { Injectable } from '@nestjs/common';
import { In, Not } from 'typeorm';
import { messageOf, UserError } from '#core/errors';
import { KeyRing, masterKeyMissing } from '#seal/key-ring';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { FleetNode } from '../fleet/node.entity.js';
import { KeyHolder } from '../vault/master-key.entities.js';
import { KeyRotation } from './key-rotation.js';
import { rotationFilesIn, type RotationOrder } from './rotation-files.js';

/** A running server's part in a rotation: it follows its key file, and says which keys it has. */
@Injectable()
export class KeyWatch {
  private reported = '';
  private complaint: string | null = null;

  constructor(
    private readonly database: Database,
    private readonly ring: KeyRing,
    private readonly rotation: KeyRotation,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** After the first check-in, from which on a rotation waits for this server. */
  async start(): Promise<void> {
    await this.database.transaction(async (tx) => {
      const keyId = await this.rotation.wrappingKeyId(tx);
      if (!this.ring.ids().includes(keyId)) throw masterKeyMissing(keyId);
      const known = await tx.find(FleetNode, { select: { id: true } });
      await tx.delete(KeyHolder, { nodeId: Not(In(known.map(({ id }) => id))) });
      await this.report(tx);
      await this.rotation.switchTo(tx, this.ring.newestId());
    });
  }

  async pass(signal: AbortSignal): Promise<void> {
    // The order first: by the time that it is there, its key is in the file.
    const files = rotationFilesIn(this.runtime.settings.storage.dataDir);
    const order = this.database.isShared ? null : await files.order.read();
    await this.reload();
    if (this.ring.ids().join() !== this.reported) {
      await this.database.transaction((tx) => this.report(tx));
    }
    if (!order) return;
    const { id } = order;
    await files.answer.write({ id });
    try {
      await files.answer.write({ id, result: await this.carryOut(order, signal) });
    } catch (error) {
      // The command goes on by itself once this server has stopped.
      if (signal.aborted) return;
      await files.answer.write({ id, error: messageOf(error) });
    }
    if ((await files.order.read())?.id === id) await files.order.remove();
  }

  private async carryOut(order: RotationOrder, signal: AbortSignal) {
    if (!this.ring.ids().includes(order.keyId)) {
      throw new UserError(
        this.complaint ??
          `The running server's key file lacks key ${order.keyId}. Give the server's own --encryption-key-file.`,
      );
    }
    await this.database.transaction((tx) => this.rotation.switchTo(tx, order.keyId));
    return this.rotation.rewrapAll(order, signal);
  }

  /** A file that is broken for a moment, or for good, stops nothing: the keys stay in memory. */
  private async reload(): Promise<void> {
    const complaint = await this.ring.reload().then(() => null, messageOf);
    if (complaint !== null && complaint !== this.complaint) this.runtime.logger.error(complaint);
    this.complaint = complaint;
  }

  private async report(tx: Transaction): Promise<void> {
    const { nodeId, logger } = this.runtime;
    const keyIds = this.ring.ids();
    await tx.upsert(KeyHolder, { nodeId, keyIds }, ['nodeId']);
    const needed = await this.rotation.wrappingKeyId(tx);
    if (!keyIds.includes(needed)) logger.error(masterKeyMissing(needed).message);
    this.database.afterCommit(() => (this.reported = keyIds.join()));
  }
}
