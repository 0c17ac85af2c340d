import type Sqlite from 'better-sqlite3';
import { DataSource, MigrationExecutor, type DataSourceOptions } from 'typeorm';
import { UserError } from '#core/errors';
import { AfterMerge1798530000300 } from './migrations/after-merge.js';
import { AtlantisApi1798520000500 } from './migrations/atlantis-api.js';
import { AuditIndex1798178400007 } from './migrations/audit-index.js';
import { ConsoleActions1798178000000 } from './migrations/console-actions.js';
import { Conversation1798520000800 } from './migrations/conversation.js';
import { DriftFixes1798530000700 } from './migrations/drift-fixes.js';
import { Drift1798530000600 } from './migrations/drift.js';
import { ForgeBudget1798530000100 } from './migrations/forge-budget.js';
import { GateIndices1798540000000 } from './migrations/gate-indices.js';
import { MergeQueue1798530000200 } from './migrations/merge-queue.js';
import { HookRuns1798520000100 } from './migrations/hook-runs.js';
import { IdentityAndKeys1798520000600 } from './migrations/identity-and-keys.js';
import { InitialSchema1798156800000 } from './migrations/initial-schema.js';
import { LiveLogs1798250000300 } from './migrations/live-logs.js';
import { Operations1798520000400 } from './migrations/operations.js';
import { OrderAndRemovals1798520000300 } from './migrations/order-and-removals.js';
import { PlanReview1798250000000 } from './migrations/plan-review.js';
import { PlansInTurn1798520000001 } from './migrations/plans-in-turn.js';
import { PolicyApprovals1798250000100 } from './migrations/policy-approvals.js';
import { RepoOverrides1798520000000 } from './migrations/repo-overrides.js';
import { SeveralServers1798250000200 } from './migrations/several-servers.js';
import { SignIn1798243200500 } from './migrations/sign-in.js';
import { StateHistory1798530000500 } from './migrations/state-history.js';
import { WorldChecks1798530000000 } from './migrations/world-checks.js';
import { describeUrl, POOL_OPTIONS, takeTurn } from './postgres.js';

const MIGRATIONS = [
  InitialSchema1798156800000,
  ConsoleActions1798178000000,
  AuditIndex1798178400007,
  SignIn1798243200500,
  PlanReview1798250000000,
  WorldChecks1798530000000,
  PolicyApprovals1798250000100,
  SeveralServers1798250000200,
  LiveLogs1798250000300,
  HookRuns1798520000100,
  Operations1798520000400,
  Conversation1798520000800,
  ForgeBudget1798530000100,
  AtlantisApi1798520000500,
  RepoOverrides1798520000000,
  PlansInTurn1798520000001,
  IdentityAndKeys1798520000600,
  OrderAndRemovals1798520000300,
  AfterMerge1798530000300,
  MergeQueue1798530000200,
  StateHistory1798530000500,
  Drift1798530000600,
  DriftFixes1798530000700,
  GateIndices1798540000000,
];

export type Entities = NonNullable<DataSourceOptions['entities']>;

/** The path of an SQLite file, or a PostgreSQL database. */
export type DatabaseLocation = string | { url: string };

export function describeLocation(location: DatabaseLocation): string {
  return typeof location === 'string' ? location : describeUrl(location.url);
}

function driverOptions(location: DatabaseLocation): DataSourceOptions {
  if (typeof location !== 'string') {
    const extra = POOL_OPTIONS;
    return { type: 'postgres', url: location.url, applicationName: 'planlock', extra };
  }
  return {
    type: 'better-sqlite3',
    database: location,
    enableWAL: true,
    prepareDatabase: (connection: Sqlite.Database) => {
      connection.pragma('synchronous = FULL');
      // A destroyed data key must not stay readable in a free page.
      connection.pragma('secure_delete = ON');
    },
  };
}

/** Writes nothing. */
export async function openDataSource(
  location: DatabaseLocation,
  entities: Entities,
): Promise<DataSource> {
  const source = new DataSource({ ...driverOptions(location), entities, migrations: MIGRATIONS });
  await source.initialize();
  try {
    const unknown = (await executedMigrations(source)).find(
      (name) => !MIGRATIONS.some((known) => known.name === name),
    );
    if (unknown === undefined) return source;
    throw new UserError(
      `${describeLocation(location)} was written by a newer Planlock (migration ${unknown}). Run that version or a later one.`,
    );
  } catch (error) {
    await source.destroy();
    throw error;
  }
}

export async function executedMigrations(source: DataSource): Promise<string[]> {
  const runner = source.createQueryRunner();
  try {
    if (!(await runner.hasTable('migrations'))) return [];
    const rows: { name: string }[] = await runner.query('SELECT name FROM migrations');
    return rows.map(({ name }) => name);
  } finally {
    await runner.release();
  }
}

/** Safe for servers that start at once: the second waits, and finds nothing left to do. */
export async function migrate(source: DataSource): Promise<void> {
  if (source.options.type !== 'postgres') {
    await source.runMigrations({ transaction: 'all' });
    return;
  }
  await source.transaction('READ COMMITTED', async (tx) => {
    await takeTurn(tx);
    const executor = new MigrationExecutor(source, tx.queryRunner);
    await executor.executePendingMigrations();
  });
}
