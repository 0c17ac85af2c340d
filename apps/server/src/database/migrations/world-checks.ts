import type { MigrationInterface, QueryRunner } from 'typeorm';
import { bigint, index, key, optional, table, text } from './schema-words.js';

export class WorldChecks1798530000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(
      table(
        'world_checks',
        {
          applyRunId: key(text),
          proposalId: text,
          planId: text,
          runId: text,
          verdict: optional(text),
          endedAt: optional(bigint),
        },
        index('world_checks_run', 'runId'),
      ),
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('world_checks');
  }
}
