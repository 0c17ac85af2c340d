import Sqlite from 'better-sqlite3';
import type { EntityMetadata } from 'typeorm';
import type { Transaction } from '../database/database.js';

/** PostgreSQL takes 65,535 in one statement. */
const BATCH_VALUES = 10_000;
const BATCH_CHARACTERS = 8_000_000;

const quoted = (name: string) => `"${name}"`;

/** The name of a table that has rows. */
export async function findUsedTable(tx: Transaction): Promise<string | null> {
  for (const { target, tableName } of tx.dataSource.entityMetadatas) {
    if (await tx.exists(target)) return tableName;
  }
  return null;
}

/** Copies each entity's rows as they are stored, into empty PostgreSQL tables. Returns how many. */
export async function copyTables(sqliteFile: string, tx: Transaction): Promise<number> {
  const source = new Sqlite(sqliteFile, { fileMustExist: true });
  try {
    let total = 0;
    for (const table of tx.dataSource.entityMetadatas) total += await copyTable(source, tx, table);
    return total;
  } finally {
    source.close();
  }
}

async function copyTable(source: Sqlite.Database, tx: Transaction, table: EntityMetadata) {
  const name = quoted(table.tableName);
  const columns = table.columns.map(({ databaseName }) => quoted(databaseName)).join();
  const select = source.prepare<[], unknown[]>(`SELECT ${columns} FROM ${name}`);
  for (const rows of inBatches(select.raw().safeIntegers().iterate())) {
    let position = 0;
    const tuples = rows.map((row) => `(${row.map(() => `$${++position}`).join()})`);
    await tx.query(
      `INSERT INTO ${name} (${columns}) VALUES ${tuples.join()}`,
      rows.flat().map(withoutNul),
    );
  }
  for (const { databaseName, generationStrategy } of table.columns) {
    if (generationStrategy !== 'increment') continue;
    await tx.query(
      `SELECT setval(pg_get_serial_sequence($1, $2), max(${quoted(databaseName)})) FROM ${name}`,
      [name, databaseName],
    );
  }
  const expected = source.prepare<[], number>(`SELECT count(*) FROM ${name}`).pluck().get();
  const copied = await tx.count(table.target);
  if (copied !== expected) throw new Error(`${copied} of ${expected} rows of ${name} arrived`);
  return copied;
}

function* inBatches(rows: Iterable<unknown[]>): Generator<unknown[][]> {
  let batch: unknown[][] = [];
  let characters = 0;
  for (const row of rows) {
    batch.push(row);
    for (const value of row) if (typeof value === 'string') characters += value.length;
    if (batch.length * row.length < BATCH_VALUES && characters < BATCH_CHARACTERS) continue;
    yield batch;
    batch = [];
    characters = 0;
  }
  if (batch.length > 0) yield batch;
}

/** As `TextColumn` does today. An earlier release stored a NUL as it came. */
function withoutNul(value: unknown): unknown {
  return typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value;
}
