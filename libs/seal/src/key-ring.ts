import { createHmac } from 'node:crypto';
import { UserError } from '#core/errors';
import type { SealKey } from '#core/run-gateway';
import { openBuffer, sealBuffer, SealBrokenError } from './cipher.js';
import { createKeyFile, keyFileMissing, readKeyFile } from './key-file.js';

/** `v1.<id of the master key>.<the sealed data key in base64url>` */
const WRAPPED = /^v1\.([0-9a-f]{16})\.([\w-]+)$/;

/** The master keys. The newest wraps; any of them unwraps. */
export class KeyRing {
  // Private to the language, so that logging or serialising a ring shows no key.
  readonly #newest: Buffer;
  readonly #byId: Map<string, Buffer>;

  constructor(newestFirst: readonly Buffer[]) {
    const [newest] = newestFirst;
    if (!newest) throw new Error('A key ring needs a key.');
    this.#newest = newest;
    this.#byId = new Map(newestFirst.map((master) => [idOf(master), master]));
  }

  wrap(key: SealKey): string {
    const dataKey = Buffer.from(key.keyBase64, 'base64');
    const sealed = sealBuffer(dataKey, wrappingKey(this.#newest, key.context));
    return `v1.${idOf(this.#newest)}.${sealed.toString('base64url')}`;
  }

  unwrap(wrapped: string, context: string): SealKey {
    const [, id, sealed] = WRAPPED.exec(wrapped) ?? [];
    if (id === undefined || sealed === undefined) {
      throw new SealBrokenError('The wrapped key is damaged, or from a newer Planlock.');
    }
    const master = this.#byId.get(id);
    if (!master) {
      throw new UserError(
        `This data was sealed under master key ${id}, which is not in the key ring. Put that key back on a line of the encryption key file (--encryption-key-file).`,
      );
    }
    const dataKey = openBuffer(Buffer.from(sealed, 'base64url'), wrappingKey(master, context));
    return { keyBase64: dataKey.toString('base64'), context };
  }
}

/** The file has one 32-byte key in base64 a line, newest first. */
export async function loadKeyRing(file: string, options: { create: boolean }): Promise<KeyRing> {
  const keys = await readKeyFile(file);
  if (keys) return new KeyRing(keys);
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
