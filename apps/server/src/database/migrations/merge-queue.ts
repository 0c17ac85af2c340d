import type { MigrationInterface, QueryRunner } from 'typeorm';
import { bigint, index, integer, key, optional, table, text } from './schema-words.js';

export class MergeQueue1798530000200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(
      table(
        'queue_checks',
        {
          id: key(text),
          repoId: text,
          number: integer,
          createdAt: bigint,
          audited: optional(text),
          told: optional(text),
          sent: optional(text),
        },
        index('queue_checks_pull', 'repoId', 'number'),
      ),
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('queue_checks');
  }
}
