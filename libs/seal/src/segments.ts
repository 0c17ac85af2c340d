/*
 * Format 1:  "PLSEAL"  0x01  salt (32 bytes)  segment...
 *
 * A segment is up to 64 KiB of AES-256-GCM ciphertext and its tag; only the last may be short. Its
 * nonce is its number and whether it is the last, so segments cannot be moved or cut off. The
 * segments' key is derived from the data key and the header, so a data key may seal many times.
 */
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import type { SealKey } from '#core/run-gateway';

export const KEY_BYTES = 32;

const MAGIC = Buffer.from('PLSEAL');
const VERSION = 1;
const SALT_BYTES = 32;
const HEADER_BYTES = MAGIC.length + 1 + SALT_BYTES;
const SEGMENT_BYTES = 64 * 1024;
const TAG_BYTES = 16;
const ALGORITHM = 'aes-256-gcm';

/** The data was changed or cut off, or was sealed with another key or for another owner. */
export class SealBrokenError extends Error {}

/** Takes bytes in pieces of any size, and gives back those that are ready. */
export interface Codec {
  update(chunk: Buffer): Buffer[];
  final(): Buffer[];
}

export class Sealer implements Codec {
  private readonly backlog = new Backlog();
  private readonly cipher: SegmentCipher;
  private readonly unsentHeader: Buffer[];

  constructor(key: SealKey) {
    const header = Buffer.concat([MAGIC, Buffer.of(VERSION), randomBytes(SALT_BYTES)]);
    this.cipher = new SegmentCipher(key, header);
    this.unsentHeader = [header];
  }

  update(chunk: Buffer): Buffer[] {
    this.backlog.add(chunk);
    const ready = this.unsentHeader.splice(0);
    while (this.backlog.length > SEGMENT_BYTES) {
      ready.push(this.cipher.seal(this.backlog.take(SEGMENT_BYTES), false));
    }
    return ready;
  }

  final(): Buffer[] {
    const last = this.cipher.seal(this.backlog.take(this.backlog.length), true);
    return [...this.unsentHeader.splice(0), last];
  }
}

export class Opener implements Codec {
  private readonly backlog = new Backlog();
  private cipher: SegmentCipher | undefined;

  constructor(private readonly key: SealKey) {}

  update(chunk: Buffer): Buffer[] {
    this.backlog.add(chunk);
    if (!this.cipher && this.backlog.length < HEADER_BYTES) return [];
    this.cipher ??= new SegmentCipher(this.key, checkHeader(this.backlog.take(HEADER_BYTES)));
    const ready: Buffer[] = [];
    while (this.backlog.length > SEGMENT_BYTES + TAG_BYTES) {
      ready.push(this.cipher.open(this.backlog.take(SEGMENT_BYTES + TAG_BYTES), false));
    }
    return ready;
  }

  final(): Buffer[] {
    if (!this.cipher || this.backlog.length < TAG_BYTES) {
      throw new SealBrokenError('The sealed data is cut off.');
    }
    return [this.cipher.open(this.backlog.take(this.backlog.length), true)];
  }
}

function checkHeader(header: Buffer): Buffer {
  if (!header.subarray(0, MAGIC.length).equals(MAGIC)) {
    throw new SealBrokenError('The data was not sealed by Planlock.');
  }
  const version = header.readUInt8(MAGIC.length);
  if (version !== VERSION) {
    throw new SealBrokenError(
      `The sealed data has format ${version}: it is damaged, or from a newer Planlock.`,
    );
  }
  return header;
}

class SegmentCipher {
  private readonly key: Buffer;
  private readonly context: Buffer;
  private count = 0;

  constructor({ keyBase64, context }: SealKey, header: Buffer) {
    const dataKey = Buffer.from(keyBase64, 'base64');
    if (dataKey.length !== KEY_BYTES) throw new Error(`A data key has ${KEY_BYTES} bytes.`);
    this.key = Buffer.from(hkdfSync('sha256', dataKey, header, 'planlock segments', KEY_BYTES));
    this.context = Buffer.from(context);
  }

  seal(plain: Buffer, isLast: boolean): Buffer {
    const cipher = createCipheriv(ALGORITHM, this.key, this.nextNonce(isLast));
    cipher.setAAD(this.context);
    return Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  open(sealed: Buffer, isLast: boolean): Buffer {
    const decipher = createDecipheriv(ALGORITHM, this.key, this.nextNonce(isLast), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(this.context).setAuthTag(sealed.subarray(-TAG_BYTES));
    const plain = decipher.update(sealed.subarray(0, -TAG_BYTES));
    try {
      decipher.final();
    } catch {
      throw new SealBrokenError(
        'The sealed data was changed or cut off, or belongs to something else.',
      );
    }
    return plain;
  }

  private nextNonce(isLast: boolean): Buffer {
    const nonce = Buffer.alloc(12);
    nonce.writeUIntBE(this.count++, 5, 6);
    nonce.writeUInt8(isLast ? 1 : 0, 11);
    return nonce;
  }
}

class Backlog {
  length = 0;
  private chunks: Buffer[] = [];

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
  }

  take(count: number): Buffer {
    const [first] = this.chunks;
    const all = first && this.chunks.length === 1 ? first : Buffer.concat(this.chunks);
    this.chunks = [all.subarray(count)];
    this.length -= count;
    return all.subarray(0, count);
  }
}
