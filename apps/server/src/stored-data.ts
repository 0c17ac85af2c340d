import 'reflect-metadata';
import { buffer } from 'node:stream/consumers';
import type { StorageSettings } from '#config/settings';
import { UserError } from '#core/errors';
import { openStream } from '#seal/cipher';
import { AuditLog } from './audit/audit-log.js';
import { logOf, rescuedStateOf } from './runs/run-artifacts.js';
import { withStorage, type Storage } from './storage.js';
import { DataKey } from './vault/data-key.entity.js';

const RUN_ARTIFACTS = { log: logOf, 'rescued-state': rescuedStateOf };

export type RunArtifact = keyof typeof RUN_ARTIFACTS;

/** Reads a data dir from the command line, whether or not its server is running. */
export class StoredData {
  readonly audit: AuditLog;

  private constructor(private readonly storage: Storage) {
    this.audit = new AuditLog(storage.database, storage.installation, { now: Date.now });
  }

  static use(settings: StorageSettings, work: (data: StoredData) => Promise<void>): Promise<void> {
    return withStorage(settings, 'reader', (storage) => work(new StoredData(storage)));
  }

  async readRunArtifact(kind: RunArtifact, runId: string): Promise<Buffer> {
    const { database, ring, store } = this.storage;
    const { id, context } = RUN_ARTIFACTS[kind](runId);
    const key = await database.transaction((tx) => tx.findOneBy(DataKey, { id }));
    if (!key || !(await store.list()).includes(id)) {
      throw new UserError(
        `Run ${runId} has no ${kind}. Take the run's id from \`subject.run\` in \`planlock audit export\`.`,
      );
    }
    return buffer(openStream(await store.read(id), ring.unwrap(key.wrapped, context)));
  }
}
