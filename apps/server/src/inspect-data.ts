import 'reflect-metadata';
import { stat } from 'node:fs/promises';
import { MoreThan, type DataSource } from 'typeorm';
import type { StorageSettings } from '#config/settings';
import { codeOf, UserError } from '#core/errors';
import type { WebhookEvent } from '#forge/forge';
import { parseWrapped, type KeyRing } from '#seal/key-ring';
import { refuseIfMoved } from './backup/moved-mark.js';
import { Database } from './database/database.js';
import { explainDatabaseFault } from './database/database-faults.js';
import { executedMigrations, openDataSource } from './database/open-database.js';
import { ENTITIES } from './entities.js';
import { FleetNode } from './fleet/node.entity.js';
import { InboxEntry } from './inbox/inbox-entry.entity.js';
import { KnownRepository } from './repositories/known-repository.entity.js';
import { databaseOf } from './storage.js';
import { DataKey } from './vault/data-key.entity.js';
import { Installation } from './vault/installation.js';
import { StoreMarker } from './vault/store-marker.entity.js';

const KEYS_AT_ONCE = 1000;
const MOST_ARRIVALS = 200;

export interface Arrival {
  kind: WebhookEvent['kind'];
  at: number;
}

export interface KeyCount {
  opened: number;
  /** The ids of the master keys that some data needs and the ring lacks. */
  missing: string[];
  damaged: string[];
}

/** Looks into a database of any age, beside its servers. It neither migrates nor writes. */
export class InspectedData {
  private readonly database: Database;

  private constructor(
    private readonly source: DataSource,
    readonly migrations: { done: number; pending: number },
  ) {
    this.database = new Database(source);
  }

  /** Null if the SQLite file is not there yet, as opening it would make it. */
  static async open(settings: StorageSettings): Promise<InspectedData | null> {
    const location = databaseOf(settings);
    if (typeof location === 'string') {
      if ((await sizeOf(location)) === 0) return null;
      await refuseIfMoved(location);
    }
    try {
      const source = await openDataSource(location, ENTITIES);
      const done = (await executedMigrations(source)).length;
      return new InspectedData(source, { done, pending: source.migrations.length - done });
    } catch (error) {
      throw explainDatabaseFault(error, location);
    }
  }

  /** For PostgreSQL: whether this user could migrate and write. */
  async isWritable(): Promise<boolean> {
    const [row]: { writable: boolean | null }[] = await this.source.query(
      `SELECT has_schema_privilege(current_schema(), 'CREATE')
              AND current_setting('transaction_read_only') = 'off' AS writable`,
    );
    return row?.writable === true;
  }

  listRepositories(): Promise<string[]> {
    return this.database.read(async (tx) => (await tx.find(KnownRepository)).map(({ id }) => id));
  }

  listNodes(): Promise<FleetNode[]> {
    return this.database.read((tx) => tx.find(FleetNode));
  }

  async findStoreMarker(): Promise<string | null> {
    return (await this.database.read((tx) => tx.find(StoreMarker)))[0]?.id ?? null;
  }

  /** The repository's latest verified webhooks, newest first. */
  async listArrivals(host: string, repo: string): Promise<Arrival[]> {
    const field = (name: string, value: string) =>
      `%"${name}":${JSON.stringify(value.toLowerCase()).replace(/[!%_]/g, '!$&')}%`;
    const entries = await this.database.read((tx) =>
      tx
        .createQueryBuilder(InboxEntry, 'entry')
        .where("LOWER(entry.event) LIKE :repo ESCAPE '!'", { repo: field('repo', repo) })
        .andWhere("LOWER(entry.event) LIKE :host ESCAPE '!'", { host: field('host', host) })
        .orderBy('entry.receivedAt', 'DESC')
        .limit(MOST_ARRIVALS)
        .getMany(),
    );
    return entries.map(({ event, receivedAt }) => ({ kind: event.kind, at: receivedAt }));
  }

  /** Throws if the ring is another installation's. */
  checkRing(ring: KeyRing): Promise<void> {
    return this.database.read((tx) => Installation.checkRing(tx, ring));
  }

  /** Unwraps every data key. Of one that has no stored context, only the master key is looked for. */
  async tryDataKeys(ring: KeyRing): Promise<KeyCount> {
    const [missing, damaged] = [new Set<string>(), new Array<string>()];
    let opened = 0;
    for (let after: string | undefined = ''; after !== undefined;) {
      const rows: DataKey[] = await this.listDataKeys(after);
      for (const { id, wrapped, context } of rows) {
        try {
          const { masterId } = parseWrapped(wrapped);
          if (!ring.ids().includes(masterId)) missing.add(masterId);
          else if (context && ring.unwrap(wrapped, context)) opened++;
        } catch {
          damaged.push(id);
        }
      }
      after = rows.at(-1)?.id;
    }
    return { opened, missing: [...missing], damaged };
  }

  close(): Promise<void> {
    return this.database.close();
  }

  private listDataKeys(after: string): Promise<DataKey[]> {
    return this.database.read((tx) =>
      tx.find(DataKey, {
        select: { id: true, wrapped: true, context: true },
        where: { id: MoreThan(after) },
        order: { id: 'ASC' },
        take: KEYS_AT_ONCE,
      }),
    );
  }
}

async function sizeOf(file: string): Promise<number> {
  try {
    return (await stat(file)).size;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return 0;
    throw new UserError(
      `Cannot reach ${file} (${codeOf(error)}). Check --data-dir, and run this as the server's user.`,
    );
  }
}
