import type { MigrationInterface, QueryRunner } from 'typeorm';
import { bigint, index, integer, key, optional, table, text } from './schema-words.js';

export class Drift1798530000600 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(
      table(
        'drift_watches',
        {
          projectKey: key(text),
          repoId: text,
          project: optional(text),
          schedule: text,
          dueAt: bigint,
          latestId: optional(text),
          pendingId: optional(text),
          toldDigest: optional(text),
          issue: optional(text),
        },
        index('drift_watches_repo', 'repoId'),
      ),
    );
    await runner.createTable(
      table(
        'drift_checks',
        {
          id: key(text),
          projectKey: text,
          repoId: text,
          project: optional(text),
          branch: optional(text),
          commitSha: optional(text),
          runId: optional(text),
          setup: optional(text),
          requestedBy: optional(text),
          stateVersion: integer,
          status: text,
          counts: optional(text),
          failure: optional(text),
          report: optional(text),
          createdAt: bigint,
          endedAt: optional(bigint),
        },
        index('drift_checks_project', 'projectKey', 'createdAt'),
        index('drift_checks_status', 'status'),
        index('drift_checks_run', 'runId'),
        index('drift_checks_age', 'endedAt'),
      ),
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('drift_checks');
    await runner.dropTable('drift_watches');
  }
}
