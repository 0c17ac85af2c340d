import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { index, integer, key, optional, table, text } from './schema-words.js';

export class HookRuns1798520000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(
      table(
        'hook_runs',
        {
          id: key(text),
          proposalId: text,
          repoId: text,
          number: integer,
          position: integer,
          cause: optional(text),
          key: optional(text),
          occasion: text,
          args: text,
          headSha: text,
          baseBranch: text,
          baseSha: optional(text),
          commitSha: text,
          status: text,
          verdicts: text,
          failure: optional(text),
          filesId: optional(text),
          filesDigest: optional(text),
        },
        index('hook_runs_proposal', 'proposalId'),
      ),
    );
    await runner.addColumn('plans', new TableColumn({ name: 'hookFilesId', ...optional(text) }));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumn('plans', 'hookFilesId');
    await runner.dropTable('hook_runs');
  }
}
