import { randomBytes } from 'node:crypto';
import { pipeline, Transform, type Readable, type TransformCallback } from 'node:stream';
import type { SealKey } from '#core/run-gateway';
import { KEY_BYTES, Opener, Sealer, type Codec } from './segments.js';

export { SealBrokenError } from './segments.js';

/** `context` names the owner of the data. It is authenticated, but not stored. */
export function newSealKey(context: string): SealKey {
  return { keyBase64: randomBytes(KEY_BYTES).toString('base64'), context };
}

export function sealStream(plain: Readable, key: SealKey): Readable {
  return convertStream(plain, new Sealer(key));
}

/**
 * Every byte given out is authentic, but only the end shows that none is missing: act on the
 * result after the stream has ended without a `SealBrokenError`.
 */
export function openStream(sealed: Readable, key: SealKey): Readable {
  return convertStream(sealed, new Opener(key));
}

export function sealBuffer(plain: Buffer, key: SealKey): Buffer {
  return convertBuffer(plain, new Sealer(key));
}

export function openBuffer(sealed: Buffer, key: SealKey): Buffer {
  return convertBuffer(sealed, new Opener(key));
}

function convertBuffer(input: Buffer, codec: Codec): Buffer {
  return Buffer.concat([...codec.update(input), ...codec.final()]);
}

function convertStream(input: Readable, codec: Codec): Readable {
  const emit = (convert: () => Buffer[], done: TransformCallback) => {
    let ready: Buffer[];
    try {
      ready = convert();
    } catch (error) {
      return done(error instanceof Error ? error : new Error(String(error)));
    }
    done(null, Buffer.concat(ready));
  };
  const output = new Transform({
    transform: (chunk: Buffer, _encoding, done) => emit(() => codec.update(chunk), done),
    flush: (done) => emit(() => codec.final(), done),
  });
  // Any error destroys `output`, and so reaches its reader.
  return pipeline(input, output, () => {});
}
