import { createHmac } from 'node:crypto';
import { UserError } from '#core/errors';
import type { SealKey } from '#core/run-gateway';
import { openBuffer, sealBuffer, SealBrokenError } from './cipher.js';
import { createKeyFile, keyFileMissing, readKeyFile } from './key-file.js';

/** `v1.<id of the master key>.<the sealed data key in base64url>` */
const WRAPPED = /^v1\.([0-9a-f]{16})\.([\w-]+)$/;

/** The master keys. Any of them unwraps. */
export class KeyRing {
  // Private to the language, so that logging or serialising a ring shows no key.
  readonly #byId = new Map<string, Buffer>();
  readonly #file: string | null;
  #ids: [string, ...string[]];

  constructor(newestFirst: readonly Buffer[], file: string | null = null) {
    this.#file = file;
    this.#ids = this.#take(newestFirst);
  }

  /** Of the keys in the file, newest first. */
  ids(): string[] {
    return [...this.#ids];
  }

  newestId(): string {
    return this.#ids[0];
  }

  /** A key that has left the file stays in memory, so that a slip does not stop a running server. */
  async reload(): Promise<void> {
    if (this.#file === null) return;
    const keys = await readKeyFile(this.#file);
    if (!keys) throw keyFileMissing(this.#file);
    this.#ids = this.#take(keys);
  }

  wrap(key: SealKey, masterId = this.newestId()): string {
    const dataKey = Buffer.from(key.keyBase64, 'base64');
    const sealed = sealBuffer(dataKey, wrappingKey(this.#master(masterId), key.context));
    return `v1.${masterId}.${sealed.toString('base64url')}`;
  }

  unwrap(wrapped: string, context: string): SealKey {
    const { masterId, sealed } = parseWrapped(wrapped);
    const dataKey = openBuffer(sealed, wrappingKey(this.#master(masterId), context));
    return { keyBase64: dataKey.toString('base64'), context };
  }

  #master(id: string): Buffer {
    const master = this.#byId.get(id);
    if (!master) throw masterKeyMissing(id);
    return master;
  }

  #take(newestFirst: readonly Buffer[]): [string, ...string[]] {
    const [newest, ...older] = newestFirst;
    if (!newest) throw new Error('A key ring needs a key.');
    for (const master of newestFirst) this.#byId.set(idOf(master), master);
    return [idOf(newest), ...older.map(idOf)];
  }
}

export function parseWrapped(wrapped: string): { masterId: string; sealed: Buffer } {
  const [, masterId, sealed] = WRAPPED.exec(wrapped) ?? [];
  if (masterId === undefined || sealed === undefined) {
    throw new SealBrokenError('The wrapped key is damaged, or from a newer Planlock.');
  }
  return { masterId, sealed: Buffer.from(sealed, 'base64url') };
}

export function masterKeyMissing(id: string): UserError {
  return new UserError(
    `This data was sealed under master key ${id}, which is not in the key ring. Put that key back on a line of the encryption key file (--encryption-key-file).`,
  );
}

/** The file has one 32-byte key in base64 a line, newest first. */
export async function loadKeyRing(file: string, options: { create: boolean }): Promise<KeyRing> {
  const keys = await readKeyFile(file);
  if (keys) return new KeyRing(keys, file);
  if (!options.create) throw keyFileMissing(file);
  await createKeyFile(file);
  return loadKeyRing(file, { create: false });
}

function idOf(master: Buffer): string {
  return createHmac('sha256', master).update('planlock key id').digest('hex').slice(0, 16);
}

function wrappingKey(master: Buffer, context: string): SealKey {
  return { keyBase64: master.toString('base64'), context };
}
