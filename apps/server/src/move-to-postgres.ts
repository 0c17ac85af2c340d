import 'reflect-metadata';
import { join } from 'node:path';
import type { ArtifactLocation, StorageSettings } from '#config/settings';
import { messageOf, UserError } from '#core/errors';
import type { ArtifactStore } from '#seal/artifact-store';
import { SYSTEM, type ChainHead } from './audit/audit-event.js';
import { AuditLog } from './audit/audit-log.js';
import { copyArtifacts, findLostStates, stateIsMissing } from './backup/artifacts.js';
import { checkChain } from './backup/check-chain.js';
import { copyTables, findUsedTable } from './backup/copy-tables.js';
import { markMoved, wayBack } from './backup/moved-mark.js';
import { snapshot } from './backup/snapshot.js';
import { withWorkDir } from './backup/work-dir.js';
import { explainDatabaseFault } from './database/database-faults.js';
import { Database, type Transaction } from './database/database.js';
import { migrate, openDataSource } from './database/open-database.js';
import { describeUrl } from './database/postgres.js';
import { ENTITIES } from './entities.js';
import {
  databaseFileIn,
  openStore,
  withSqliteAlone,
  withStorage,
  type Storage,
} from './storage.js';
import { StoreMarker } from './vault/store-marker.entity.js';
import { writeMarker } from './vault/store-marker.js';

export interface Moved {
  rows: number;
  artifacts: number;
  auditHead: ChainHead;
}

interface Move {
  /** The server's SQLite file. */
  original: string;
  /** A copy of it, so that the original stays as its release left it. */
  copy: string;
  source: Storage;
  url: string;
  artifacts: ArtifactLocation;
}

/** `settings` name the data dir to move from, and the database and the store to move to. */
export async function moveToPostgres(settings: StorageSettings): Promise<Moved> {
  const { dataDir, databaseUrl: url, artifacts } = settings;
  const ownStore = { kind: 'directory', dir: join(dataDir, 'artifacts') } as const;
  if (url === null || (artifacts.kind === 'directory' && artifacts.dir === ownStore.dir)) {
    throw new UserError(
      'Give the new --database-url, and an --artifact-store other than the one in the data dir.',
    );
  }
  const embedded = { ...settings, databaseUrl: null, artifacts: ownStore };
  const dir = join(dataDir, '.move');
  const [original, copy] = [databaseFileIn(dataDir), databaseFileIn(dir)];
  return withSqliteAlone(embedded, () =>
    withWorkDir(dir, async () => {
      // The file is going to be renamed, without its write-ahead log.
      await withStorage(embedded, 'reader', ({ database }) => database.scrub());
      await snapshot(original, copy);
      return withStorage({ ...embedded, dataDir: dir }, 'owner', (source) =>
        carryOut({ original, copy, source, url, artifacts }),
      );
    }),
  );
}

async function carryOut(move: Move): Promise<Moved> {
  const { original, source, url } = move;
  const target = await openTarget(url);
  let isMarked = false;
  try {
    await target.read((tx) => refuseUsed(tx, url));
    const artifacts = await moveArtifacts(source, await openStore(move.artifacts));
    return await target.transaction(async (tx) => {
      await refuseUsed(tx, url);
      const moved = await fill(tx, target, move, artifacts);
      // Before the commit, so that there is no moment at which both can be used.
      await markMoved(original, describeUrl(url));
      isMarked = true;
      return moved;
    });
  } catch (error) {
    const outcome = isMarked
      ? `The move may not have been committed: see whether \`planlock audit export\` finds data in the database. ${wayBack(original)}`
      : 'Nothing was moved, and the move can be run again.';
    throw new UserError(`${messageOf(error)}\n${outcome}`);
  } finally {
    await target.close();
  }
}

async function openTarget(url: string): Promise<Database> {
  try {
    const source = await openDataSource({ url }, ENTITIES);
    await migrate(source).catch(async (error: unknown) => {
      await source.destroy();
      throw error;
    });
    return new Database(source);
  } catch (error) {
    throw explainDatabaseFault(error, { url });
  }
}

async function refuseUsed(tx: Transaction, url: string): Promise<void> {
  const table = await findUsedTable(tx);
  if (table === null) return;
  throw new UserError(
    `${describeUrl(url)} is not empty: \`${table}\` has rows. Give a new database, and start no server on it before the move.`,
  );
}

async function moveArtifacts(source: Storage, to: ArtifactStore): Promise<number> {
  const { database, installation, store } = source;
  // An earlier release made no marker. Each attempt must come to the same one.
  const id = `marker-${installation.keyedDigest('store marker').slice(0, 32)}`;
  const marker = await database.transaction(
    async (tx) => (await tx.find(StoreMarker))[0] ?? tx.save(StoreMarker, { id }),
  );
  const held = await to.list();
  if (held.some((other) => other.startsWith('marker-') && other !== marker.id)) {
    throw new UserError(
      'The artifact store belongs to another Planlock database. Give an empty --artifact-store.',
    );
  }
  // A server that had an --artifact-store of its own keeps it, and has nothing to copy.
  const isAnywhere = [...held, ...(await store.list())].includes(marker.id);
  if (marker.id !== id && !isAnywhere) {
    throw new UserError(
      'The artifacts are not in the data dir. Give the --artifact-store that the server has had, or a copy of it.',
    );
  }
  const count = await copyArtifacts(store, to);
  const [lost] = await findLostStates(database, to);
  if (lost !== undefined) throw stateIsMissing(lost);
  await writeMarker(to, marker.id);
  return count;
}

async function fill(tx: Transaction, target: Database, move: Move, artifacts: number) {
  const { installation } = move.source;
  const rows = await copyTables(move.copy, tx);
  const moved: Moved = { rows, artifacts, auditHead: await checkChain(tx, installation) };
  const audit = new AuditLog(target, installation, { now: Date.now });
  const entry = { action: 'store.move', outcome: 'ok', subject: {}, details: moved } as const;
  await audit.record(tx, { ...SYSTEM, ...entry });
  await audit.checkpoint(tx);
  return moved;
}
