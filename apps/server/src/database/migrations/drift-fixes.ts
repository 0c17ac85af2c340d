import type { MigrationInterface, QueryRunner } from 'typeorm';
import { bigint, index, integer, key, optional, table, text, unique } from './schema-words.js';

export class DriftFixes1798530000700 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(
      table(
        'drift_fixes',
        {
          id: key(text),
          repoId: text,
          number: integer,
          kind: text,
          projectKey: text,
          project: text,
          author: text,
          branch: text,
          checkedSha: text,
          warnings: text,
          lastCommentId: integer,
          createdAt: bigint,
          expiresAt: bigint,
          ending: optional(text),
          endedAt: optional(bigint),
        },
        unique('drift_fixes_repo', 'repoId', 'number'),
        index('drift_fixes_project', 'projectKey'),
      ),
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('drift_fixes');
  }
}
