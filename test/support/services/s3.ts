import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  CreateBucketCommand,
  ListBucketsCommand,
  paginateListObjectsV2,
  S3Client,
} from '@aws-sdk/client-s3';
import { program } from '../tools.js';
import { Daemon, reservePort, serviceDir } from './daemon.js';
import { startRelay } from './relay.js';

const REGION = 'us-east-1';

process.env['AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED'] = 'true';

export type S3 = Awaited<ReturnType<typeof startS3>>;

/** SeaweedFS, which checks every request's signature. */
export async function startS3() {
  const file = await program('weed');
  const [dir, port] = [serviceDir('s3'), await reservePort()];
  const [accessKey, secretKey] = ['planlock-test', randomUUID()];
  const identity = { name: 'test', credentials: [{ accessKey, secretKey }], actions: ['Admin'] };
  writeFileSync(join(dir, 's3.json'), JSON.stringify({ identities: [identity] }));

  // Not through the relay, so that a test can look into a store that is cut off.
  const client = new S3Client({
    endpoint: `http://127.0.0.1:${port}`,
    region: REGION,
    credentials: { accessKeyId: accessKey, secretAccessKey: secretKey },
    forcePathStyle: true,
    maxAttempts: 1,
  });
  const daemon = new Daemon({
    file,
    args: ['server', ...(await flagsFor(dir, port))],
    dir,
    options: { env: { HOME: dir, WEED_MASTER_VOLUME_GROWTH_COPY_1: '1' } },
    signal: 'KILL',
    probe: () => client.send(new ListBucketsCommand()),
  });
  await daemon.start();
  const relay = await startRelay(port);

  let buckets = 0;
  return {
    endpoint: `http://127.0.0.1:${relay.port}`,
    env: {
      AWS_ACCESS_KEY_ID: accessKey,
      AWS_SECRET_ACCESS_KEY: secretKey,
      AWS_REGION: REGION,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    client,
    async newBucket(): Promise<string> {
      const name = `bucket-${++buckets}`;
      await client.send(new CreateBucketCommand({ Bucket: name }));
      return name;
    },
    /** Every key in the bucket. */
    async list(bucket: string): Promise<string[]> {
      const keys: string[] = [];
      for await (const page of paginateListObjectsV2({ client }, { Bucket: bucket })) {
        keys.push(...(page.Contents ?? []).map(({ Key }) => Key!));
      }
      return keys;
    },
    cutOff: relay.cutOff,
    blackHole: relay.blackHole,
    reconnect: relay.reconnect,
    async stop(): Promise<void> {
      client.destroy();
      await relay.cutOff();
      await daemon.stop();
    },
  };
}

async function flagsFor(dir: string, s3Port: number): Promise<string[]> {
  const flags: Record<string, unknown> = {
    dir,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.peers': 'none',
    'master.telemetry': false,
    // Each bucket takes volumes of its own.
    'volume.max': 1000,
    'master.volumeSizeLimitMB': 256,
    'volume.minFreeSpace': 0,
    'filer.localSocket': join(dir, 'filer.sock'),
    s3: true,
    's3.config': join(dir, 's3.json'),
    's3.localSocket': join(dir, 's3.sock'),
    's3.port': s3Port,
    's3.port.grpc': await reservePort(),
    's3.port.iceberg': 0,
  };
  for (const part of ['master', 'volume', 'filer']) {
    flags[`${part}.port`] = await reservePort();
    flags[`${part}.port.grpc`] = await reservePort();
  }
  return Object.entries(flags).map(([name, value]) => `-${name}=${String(value)}`);
}
