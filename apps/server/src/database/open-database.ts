import type Sqlite from 'better-sqlite3';
import { DataSource, MigrationExecutor, type DataSourceOptions } from 'typeorm';
import { UserError } from '#core/errors';
import { AuditIndex1798178400007 } from './migrations/audit-index.js';
import { ConsoleActions1798178000000 } from './migrations/console-actions.js';
import { InitialSchema1798156800000 } from './migrations/initial-schema.js';
import { PlanReview1798250000000 } from './migrations/plan-review.js';
import { PolicyApprovals1798250000100 } from './migrations/policy-approvals.js';
import { SignIn1798243200500 } from './migrations/sign-in.js';

const MIGRATIONS = [
  InitialSchema1798156800000,
  ConsoleActions1798178000000,
  AuditIndex1798178400007,
  SignIn1798243200500,
  PlanReview1798250000000,
  PolicyApprovals1798250000100,
];

export type Entities = NonNullable<DataSourceOptions['entities']>;

export async function openDataSource(file: string, entities: Entities): Promise<DataSource> {
  const source = new DataSource({
    type: 'better-sqlite3',
    database: file,
    entities,
    migrations: MIGRATIONS,
    enableWAL: true,
    prepareDatabase: (connection: Sqlite.Database) => {
      connection.pragma('synchronous = FULL');
      // A destroyed data key must not stay readable in a free page.
      connection.pragma('secure_delete = ON');
    },
  });
  await source.initialize();
  const executed = await new MigrationExecutor(source).getExecutedMigrations();
  const unknown = executed.find(({ name }) => !MIGRATIONS.some((known) => known.name === name));
  if (unknown) {
    await source.destroy();
    throw new UserError(
      `${file} was written by a newer Planlock (migration ${unknown.name}). Run that version or a later one.`,
    );
  }
  return source;
}

export async function migrate(source: DataSource): Promise<void> {
  await source.runMigrations({ transaction: 'all' });
}
