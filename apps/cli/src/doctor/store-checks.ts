import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pino } from 'pino';
import type { ArtifactLocation, StorageSettings } from '#config/settings';
import { messageOf, UserError } from '#core/errors';
import type { ArtifactStore } from '#seal/artifact-store';
import { openStore } from '#server/storage';
import { checkStore } from '#server/vault/store-marker';
import { ok, unchecked, type Verdict } from './finding.js';
import type { Records } from './records.js';
import { assertWritableDir } from './writable.js';

export async function checkRedis(redisUrl: string): Promise<Verdict[]> {
  const { openRedisQueue } = await import('../open-redis-queue.js');
  const queue = await openRedisQueue(redisUrl, pino({ level: 'silent' }));
  await queue.check().finally(() => queue.close());
  return [ok(`Redis at ${new URL(redisUrl).host} answers.`)];
}

async function probeBucket(store: ArtifactStore, id: string): Promise<void> {
  await store.write(id, Readable.from([id]));
  try {
    if ((await text(await store.read(id))) !== id) throw new Error('It gave back other bytes.');
  } finally {
    await store.remove(id).catch((error: unknown) => {
      throw new UserError(`${messageOf(error)} Then remove the object ${id}.`);
    });
  }
}

/** The store's own `write` would make the directory, and sweep it. */
async function probeDirectory(dir: string, id: string): Promise<boolean> {
  if (!(await assertWritableDir(dir, '--artifact-store'))) return false;
  const file = join(dir, `.${id}`);
  await writeFile(file, id, { flag: 'wx' }).finally(() => rm(file, { force: true }));
  return true;
}

async function probe(location: ArtifactLocation, store: ArtifactStore): Promise<string> {
  const id = `doctor-probe-${randomUUID()}`;
  if (location.kind === 's3') {
    await probeBucket(store, id);
    return `A probe was written to the bucket ${location.bucket}, read and removed.`;
  }
  return (await probeDirectory(location.dir, id))
    ? `A probe was written to ${location.dir} and removed.`
    : `${location.dir} does not exist yet, and this user can make it.`;
}

export async function checkArtifacts({ artifacts }: StorageSettings, records: Records) {
  const store = await openStore(artifacts);
  const probed = await probe(artifacts, store);
  const marker = await records
    .read((data) => data.findStoreMarker())
    .catch((error: unknown) =>
      unchecked(`Whether the store is the database's own is unknown. ${messageOf(error)}`),
    );
  if (typeof marker !== 'string') return marker ? [ok(probed), marker] : [ok(probed)];
  await checkStore(store, marker);
  return [ok(`${probed} The store is this database's own.`)];
}
