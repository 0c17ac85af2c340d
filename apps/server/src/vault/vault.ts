import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { LogText } from '#core/log-text';
import type { SealKey } from '#core/run-gateway';
import { ArtifactStore } from '#seal/artifact-store';
import { newSealKey, openStream, sealStream } from '#seal/cipher';
import { KeyRing } from '#seal/key-ring';
import { Database, type Transaction } from '../database/database.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import { Outbox } from '../outbox/outbox.js';
import { DataKey } from './data-key.entity.js';
import { WrappingKey } from './master-key.entities.js';

/** `context` is worked out from the owner each time, so that swapped rows or files do not open. */
export interface Sealed {
  id: string;
  context: string;
}

/** Ciphertext in the artifact store, each under its own key, which lies wrapped in the database. */
@Injectable()
export class Vault implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly ring: KeyRing,
    private readonly store: ArtifactStore,
    private readonly outbox: Outbox,
    private readonly dispatcher: Dispatcher,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle('artifact.remove', ({ id }) => this.removeIfKeyless(id));
  }

  async createKey(tx: Transaction, sealed: Sealed): Promise<SealKey> {
    const key = newSealKey(sealed.context);
    const master = await tx.findOneBy(WrappingKey, { id: 1 });
    const wrapped = this.ring.wrap(key, master?.keyId);
    await tx.save(DataKey, { id: sealed.id, wrapped, context: sealed.context });
    return key;
  }

  async findKey(tx: Transaction, sealed: Sealed): Promise<SealKey | null> {
    const row = await tx.findOneBy(DataKey, { id: sealed.id });
    return row && this.ring.unwrap(row.wrapped, sealed.context);
  }

  async destroy(tx: Transaction, id: string): Promise<void> {
    const { affected } = await tx.delete(DataKey, { id });
    if (affected) await this.outbox.removeArtifact(tx, id);
  }

  async writeCiphertext(id: string, ciphertext: Readable): Promise<void> {
    await this.store.write(id, ciphertext);
    // The key may have been destroyed during the upload.
    await this.removeIfKeyless(id);
  }

  readCiphertext(id: string): Promise<Readable> {
    return this.store.read(id);
  }

  async write(sealed: Sealed, plain: Buffer | LogText): Promise<void> {
    const key = await this.database.transaction(
      async (tx) => (await this.findKey(tx, sealed)) ?? this.createKey(tx, sealed),
    );
    await this.store.write(sealed.id, sealStream(Readable.from(plain, { objectMode: false }), key));
  }

  async read(sealed: Sealed): Promise<Buffer> {
    const key = await this.database.transaction((tx) => this.findKey(tx, sealed));
    if (!key) throw new Error(`The key of ${sealed.id} is gone.`);
    return buffer(openStream(await this.store.read(sealed.id), key));
  }

  private async removeIfKeyless(id: string): Promise<void> {
    const hasKey = await this.database.transaction((tx) => tx.existsBy(DataKey, { id }));
    if (!hasKey) await this.store.remove(id);
  }
}
