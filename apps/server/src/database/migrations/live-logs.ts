import { TableColumn, TableIndex, type MigrationInterface, type QueryRunner } from 'typeorm';
import { bigint, index, integer, key, optional, table, text } from './schema-words.js';

const RETENTION_INDEXES = [
  ['runs', index('runs_log_age', 'logRemovedAt', 'endedAt')],
  ['runs', index('runs_proposal', 'proposalId')],
  ['plans', index('plans_proposal', 'proposalId')],
  ['batches', index('batches_proposal', 'proposalId')],
] as const;

export class LiveLogs1798250000300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(
      table('log_chunks', {
        runId: key(text),
        position: key(integer),
        edition: text,
        received: bigint,
        size: integer,
        sealed: text,
      }),
    );
    await runner.addColumn('runs', new TableColumn({ name: 'logRemovedAt', ...optional(bigint) }));
    for (const [name, options] of RETENTION_INDEXES)
      await runner.createIndex(name, new TableIndex(options));
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const [name, options] of RETENTION_INDEXES)
      await runner.dropIndex(name, new TableIndex(options));
    await runner.dropColumn('runs', 'logRemovedAt');
    await runner.dropTable('log_chunks');
  }
}
