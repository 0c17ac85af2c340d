import assert from 'node:assert';
import { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  NoSuchKey,
  paginateListObjectsV2,
  type S3Client,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import {
  ArtifactMissingError,
  ArtifactStore,
  assertArtifactId,
  isArtifactId,
} from './artifact-store.js';
import { newS3Client } from './s3-client.js';
import { explainS3Fault } from './s3-faults.js';

export interface S3StoreOptions {
  bucket: string;
  /** A folder in the bucket, or empty. */
  prefix: string;
  /** Null for AWS. */
  endpoint: string | null;
  /** How long the server may stay silent. A request is tried three times. */
  silenceMs?: number;
}

/** One object per artifact. Rejects with `UnavailableError`, or `UserError` for a wrong set-up. */
export class S3Store extends ArtifactStore {
  private readonly client: S3Client;
  private readonly bucket: string;
  private readonly folder: string;
  private readonly silenceMs: number;

  constructor({ bucket, prefix, endpoint, silenceMs = 15_000 }: S3StoreOptions) {
    super();
    this.client = newS3Client(endpoint, silenceMs);
    this.bucket = bucket;
    this.folder = [...prefix.split('/').filter(Boolean), ''].join('/');
    this.silenceMs = silenceMs;
  }

  async write(id: string, data: Readable): Promise<void> {
    // An error that comes before the upload starts is met again when the stream is read.
    data.on('error', () => {});
    let sourceFault: unknown;
    async function* source() {
      try {
        yield* data;
      } catch (error) {
        // An upload that fails destroys its body, which is thrown in here too.
        if (!body.destroyed) sourceFault = error;
        throw error;
      }
    }
    const body = Readable.from(source(), { objectMode: false });
    try {
      const params = { ...this.locationOf(id), Body: body };
      // One part at a time: with more, a failed upload would first wait for the source's next part.
      await new Upload({ client: this.client, params, queueSize: 1 }).done().catch((error) => {
        throw sourceFault ?? explainS3Fault(error, this.bucket);
      });
    } finally {
      data.destroy();
    }
  }

  async read(id: string): Promise<Readable> {
    const command = new GetObjectCommand(this.locationOf(id));
    const { Body } = await this.client.send(command).catch((error: unknown) => {
      if (error instanceof NoSuchKey) throw new ArtifactMissingError(id);
      throw explainS3Fault(error, this.bucket);
    });
    assert(Body instanceof IncomingMessage);
    return this.download(Body);
  }

  async remove(id: string): Promise<void> {
    await this.client.send(new DeleteObjectCommand(this.locationOf(id))).catch((error: unknown) => {
      // AWS deletes a missing object without complaint, but not every compatible server does.
      if (!(error instanceof Error && error.name === 'NoSuchKey')) {
        throw explainS3Fault(error, this.bucket);
      }
    });
  }

  async list(): Promise<string[]> {
    const query = { Bucket: this.bucket, Prefix: this.folder, Delimiter: '/' };
    const names: string[] = [];
    try {
      for await (const page of paginateListObjectsV2({ client: this.client }, query)) {
        for (const { Key = '' } of page.Contents ?? []) names.push(Key.slice(this.folder.length));
      }
    } catch (error) {
      throw explainS3Fault(error, this.bucket);
    }
    return names.filter(isArtifactId).toSorted();
  }

  private locationOf(id: string) {
    assertArtifactId(id);
    return { Bucket: this.bucket, Key: this.folder + id };
  }

  /** Silence counts only while the reader waits: a slow reader is no fault of the server's. */
  private download(body: IncomingMessage): Readable {
    const allowSilence = (ms: number) => {
      if (!body.complete && !body.destroyed) body.setTimeout(ms);
    };
    const chunks = body[Symbol.asyncIterator]();
    const nextChunk = async (): Promise<unknown> => {
      allowSilence(this.silenceMs);
      const { done, value } = await chunks.next().catch((error: unknown) => {
        throw explainS3Fault(error, this.bucket);
      });
      allowSilence(0);
      return done ? null : value;
    };
    allowSilence(0);
    // An error that comes before the first read is met again then.
    body.on('error', () => {});
    return new Readable({
      read() {
        nextChunk().then(
          (chunk) => this.push(chunk),
          (error: Error) => this.destroy(error),
        );
      },
      destroy(error, done) {
        body.destroy();
        done(error);
      },
    });
  }
}
