import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StorageSettings } from '#config/settings';
import { codeOf, UserError } from '#core/errors';
import { addKeyToFile } from '#seal/key-file';
import { AuditLog } from './audit/audit-log.js';
import { offlineServices } from './backup/offline-services.js';
import { lockDataDir } from './database/data-dir-lock.js';
import type { Database } from './database/database.js';
import { SigningKeys } from './identity/signing-keys.js';
import { KeyRotation } from './master-keys/key-rotation.js';
import {
  rotationFilesIn,
  type RotationOrder,
  type RotationResult,
} from './master-keys/rotation-files.js';
import { keyFileOf, withStorage, type Storage } from './storage.js';
import { Installation } from './vault/installation.js';
import { Vault } from './vault/vault.js';

const POLL_MS = 250;

export interface RotationOptions {
  /** Write a new key into a key file that is the operator's. */
  newKey: boolean;
  revokeSigningKeys: boolean;
  /** How long servers may take to see the key. */
  waitMs: number;
  say: (line: string) => void;
}

/** Brings everything under the first key of the file. A rotation that was cut off is finished first. */
export async function rotateKeys(
  settings: StorageSettings,
  options: RotationOptions,
): Promise<RotationResult> {
  const file = keyFileOf(settings);
  // Another file may be a copy of a secret, and a key written only there would be lost with it.
  const isOwnFile =
    settings.databaseUrl === null && file === keyFileOf({ ...settings, encryptionKeyFile: null });
  const keyId = await withStorage(settings, 'reader', async ({ database, ring }) => {
    await refuseOlderSchema(database);
    const isSettled =
      (await database.read((tx) => Installation.masterKeyId(tx))) === ring.newestId();
    if (isSettled && (options.newKey || isOwnFile)) {
      await addKeyToFile(file);
      await ring.reload();
      options.say(`Put the new key ${ring.newestId()} on the first line of ${file}.`);
    }
    return ring.newestId();
  });
  const order = { id: randomUUID(), keyId, revokeSigningKeys: options.revokeSigningKeys };
  return settings.databaseUrl === null
    ? rotateSqlite(settings, order, options)
    : withStorage(settings, 'reader', (storage) => carryOut(storage, order, options));
}

/** Migrating would be a step that servers of the earlier release cannot follow. */
async function refuseOlderSchema(database: Database): Promise<void> {
  if (await database.read(async (tx) => tx.queryRunner?.hasTable('key_holders'))) return;
  throw new UserError(
    'This data is from an earlier release. Start the servers of this release on it first.',
  );
}

async function carryOut(storage: Storage, order: RotationOrder, { waitMs, say }: RotationOptions) {
  const { database, ring } = storage;
  const services = await offlineServices(storage);
  const [audit, clock] = [services.get(AuditLog), { now: Date.now }];
  const signingKeys = new SigningKeys(database, services.get(Vault), audit, clock);
  const rotation = new KeyRotation(database, ring, signingKeys, audit, clock);
  const deadline = Date.now() + waitMs;
  for (let isFirst = true; ; isFirst = false) {
    const lacking = await database.transaction((tx) => rotation.switchTo(tx, order.keyId));
    if (lacking.length === 0) return rotation.rewrapAll(order);
    if (Date.now() >= deadline) {
      throw new UserError(
        `These servers lack key ${order.keyId}: ${lacking.join(', ')}. Nothing was rewrapped. Put the key into their key files, see that they run this release, and run this again.`,
      );
    }
    if (isFirst) say(`Waiting for ${lacking.join(', ')} to read key ${order.keyId}.`);
    await sleep(4 * POLL_MS);
  }
}

/** Whoever has the data dir does the work: its server, or else this process. */
async function rotateSqlite(
  settings: StorageSettings,
  order: RotationOrder,
  options: RotationOptions,
): Promise<RotationResult> {
  const { dataDir } = settings;
  const files = rotationFilesIn(dataDir);
  await files.order.write(order).catch((error: unknown) => {
    throw new UserError(
      `Cannot write in ${dataDir} (${codeOf(error)}). Run this as the server's user.`,
    );
  });
  const deadline = Date.now() + options.waitMs;
  try {
    for (; ; await sleep(POLL_MS)) {
      const answer = await files.answer.read().then((one) => (one?.id === order.id ? one : null));
      if (answer?.result) return answer.result;
      if (answer?.error) throw new UserError(answer.error);
      const lock = await lockDataDir(dataDir).catch(() => null);
      if (lock) {
        const work = withStorage(settings, 'owner', (storage) => carryOut(storage, order, options));
        return await work.finally(lock.release);
      }
      if (!answer && Date.now() >= deadline) {
        throw new UserError(
          `The process that holds ${dataDir} does not answer. Stop or restart it, and run this again.`,
        );
      }
    }
  } finally {
    await files.order.remove();
    await files.answer.remove();
  }
}
