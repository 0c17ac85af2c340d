import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ListMultipartUploadsCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { UnavailableError, UserError } from '#core/errors';
import { listenForTest } from '../../../test/support/loopback.js';
import { scratchDir } from '../../../test/support/scratch-dir.js';
import { startS3, type S3 } from '../../../test/support/services/s3.js';
import { ArtifactMissingError } from './artifact-store.js';
import { DirectoryStore } from './directory-store.js';
import { S3Store, type S3StoreOptions } from './s3-store.js';

const MIB = 2 ** 20;
const bytes = (content: string | Buffer) => Readable.from([Buffer.from(content)]);

let s3: S3;
let bucket: string;
let stores = 0;

beforeAll(async () => {
  s3 = await startS3();
  return s3.stop;
});
beforeEach(async () => {
  bucket ??= await s3.newBucket();
  await s3.reconnect();
  const none = join(scratchDir(), 'none');
  const env = { ...s3.env, AWS_CONFIG_FILE: none, AWS_SHARED_CREDENTIALS_FILE: none };
  for (const name of Object.keys(process.env)) {
    if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  }
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return vi.unstubAllEnvs;
});

const openS3 = (options: Partial<S3StoreOptions> = {}) =>
  new S3Store({ bucket, prefix: `store-${++stores}`, endpoint: s3.endpoint, ...options });

async function* breakingAfter(size: number) {
  yield Buffer.alloc(size);
  throw new Error('worker gone');
}

describe.each([
  ['a directory', () => new DirectoryStore(join(scratchDir(), 'store'))],
  ['S3', openS3],
])('the store in %s', (_, open) => {
  it('keeps, replaces, lists and removes artifacts', async () => {
    const store = open();
    expect(await store.list()).toEqual([]);

    await store.write('b', bytes('one'));
    await store.write('b', bytes('two'));
    await store.write('a.empty', Readable.from([]));
    expect(await text(await store.read('b'))).toBe('two');
    expect(await text(await store.read('a.empty'))).toBe('');
    expect(await store.list()).toEqual(['a.empty', 'b']);

    await store.remove('b');
    await store.remove('b');
    await expect(store.read('b')).rejects.toThrow(ArtifactMissingError);
    expect(await store.list()).toEqual(['a.empty']);
  });

  it('gives back a large artifact byte for byte', async () => {
    const [store, content] = [open(), randomBytes(11 * MIB)];

    await store.write('a', bytes(content));

    expect(content.equals(await buffer(await store.read('a')))).toBe(true);
  });

  it.each([10, 11 * MIB])('replaces nothing when the source fails after %i bytes', async (size) => {
    const store = open();
    await store.write('a', bytes('old'));

    await expect(store.write('a', Readable.from(breakingAfter(size)))).rejects.toThrow(
      /^worker gone$/,
    );

    expect(await text(await store.read('a'))).toBe('old');
    expect(await store.list()).toEqual(['a']);
    const unfinished = await s3.client.send(new ListMultipartUploadsCommand({ Bucket: bucket }));
    expect(unfinished.Uploads ?? []).toEqual([]);
  });

  it.each([new Error('at once'), undefined])(
    'stores no stream that breaks off: %s',
    async (error) => {
      const [store, data] = [open(), new PassThrough()];

      const writing = store.write('a', data);
      data.destroy(error);

      await expect(writing).rejects.toThrow(error?.message ?? 'Premature close');
      expect(await store.list()).toEqual([]);
    },
  );

  it.each(['', '..', '../a', 'a/b', '.partial-1', 'a\n'])('refuses the id %j', async (id) => {
    const store = open();

    await expect(store.write(id, bytes('x'))).rejects.toThrow('not an artifact id');
    await expect(store.read(id)).rejects.toThrow('not an artifact id');
    await expect(store.remove(id)).rejects.toThrow('not an artifact id');
  });
});

describe('S3', () => {
  const faultsOf = (store: S3Store) =>
    Promise.all(
      [store.write('a', bytes('x')), store.read('a'), store.remove('a'), store.list()].map((call) =>
        call.catch((error) => error),
      ),
    );
  const all = (fault: unknown) => [fault, fault, fault, fault];

  async function standIn(handler: Parameters<typeof createServer>[1], silenceMs?: number) {
    const endpoint = `http://${await listenForTest(createServer({}, handler))}`;
    return openS3({ endpoint, prefix: '', silenceMs });
  }

  it('keeps to its own folder, however the prefix is written', async () => {
    for (const Key of ['team/one-more', 'team/one/deeper/b']) {
      await s3.client.send(new PutObjectCommand({ Bucket: bucket, Key, Body: 'x' }));
    }

    await openS3({ prefix: '/team/one/' }).write('a', bytes('x'));

    expect(await s3.list(bucket)).toContain('team/one/a');
    expect(await openS3({ prefix: 'team/one' }).list()).toEqual(['a']);
  });

  it('lists every page', async () => {
    const store = await standIn((request, response) => {
      const rest = request.url!.includes('continuation-token=more')
        ? '<Contents><Key>b</Key></Contents>'
        : '<Contents><Key>a</Key></Contents><IsTruncated>true</IsTruncated><NextContinuationToken>more</NextContinuationToken>';
      response.end(`<ListBucketResult>${rest}</ListBucketResult>`);
    });

    expect(await store.list()).toEqual(['a', 'b']);
  });

  it.each([
    [undefined, 'us-east-1'],
    ['eu-west-3', 'eu-west-3'],
  ])('with AWS_REGION=%s signs for %s, and sends no newer checksum', async (set, region) => {
    vi.stubEnv('AWS_REGION', set);
    const headers: string[] = [];
    const store = await standIn((request, response) => {
      headers.push(...request.rawHeaders);
      request.resume().on('end', () => response.end());
    });

    await store.write('a', bytes('x'));

    expect(headers.join()).toContain(`/${region}/s3/`);
    expect(headers.join()).not.toMatch(/checksum|aws-chunked/i);
  });

  it('reads an endless source no further than it can send', async () => {
    let taken = 0;
    const endless = new Readable({
      read() {
        taken += MIB;
        this.push(Buffer.alloc(MIB));
      },
    });
    s3.blackHole();

    await expect(openS3({ silenceMs: 100 }).write('a', endless)).rejects.toThrow(UnavailableError);

    expect(taken).toBeLessThan(16 * MIB);
    expect(endless.destroyed).toBe(true);
  });

  it.each(['cutOff', 'blackHole'] as const)('is unavailable during a %s', async (fault) => {
    await s3[fault]();

    expect(await faultsOf(openS3({ silenceMs: 100 }))).toEqual(all(expect.any(UnavailableError)));
  });

  it.each(['cutOff', 'blackHole'] as const)('fails a download that meets a %s', async (fault) => {
    // Larger than the system's socket buffers.
    await openS3({ prefix: 'large' }).write('a', bytes(Buffer.alloc(32 * MIB)));
    const download = await openS3({ prefix: 'large', silenceMs: 1000 }).read('a');

    await s3[fault]();

    await expect(buffer(download)).rejects.toThrow(UnavailableError);
  });

  it('waits for a slow reader', async () => {
    const store = await standIn((_, response) => response.end(Buffer.alloc(16 * MIB)), 500);
    const download = await store.read('a');

    await sleep(700);

    expect((await buffer(download)).length).toBe(16 * MIB);
  });

  it('gives up on a listing that stalls after its headers', async () => {
    const store = await standIn((_, response) => response.write('<ListBucketResult>'), 100);

    await expect(store.list()).rejects.toThrow(UnavailableError);
  });

  it('is unavailable while the server answers 503', async () => {
    const store = await standIn((_, response) => response.writeHead(503).end('<html>Busy</html>'));

    expect(await faultsOf(store)).toEqual(all(expect.any(UnavailableError)));
  });

  it.each([
    ['wrong', 's3:PutObject'],
    [undefined, 'Set AWS_ACCESS_KEY_ID'],
  ])('names the remedy when the secret key is %s', async (key, remedy) => {
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', key);

    const faults = await faultsOf(openS3());

    expect(faults).toEqual(all(expect.any(UserError)));
    expect(faults.map(String)).toEqual(all(expect.stringContaining(remedy)));
  });

  it('tells a missing bucket from a missing artifact', async () => {
    const store = openS3({ bucket: 'no-such-bucket' });

    await expect(store.read('a')).rejects.toThrow(UserError);
    await expect(store.list()).rejects.toThrow('does not exist. Create it');
  });
});
