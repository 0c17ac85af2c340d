import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { bigint, optional, text } from './schema-words.js';

const OF_PROPOSALS = ['mergedSha', 'awaited', 'cleared'];

export class AfterMerge1798530000300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const name of OF_PROPOSALS)
      await runner.addColumn('proposals', new TableColumn({ name, ...optional(text) }));
    const since = new TableColumn({ name: 'followsMergesSince', ...optional(bigint) });
    await runner.addColumn('installation', since);
    await runner.query(`UPDATE installation SET "followsMergesSince" = ${Date.now()}`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumn('installation', 'followsMergesSince');
    await runner.dropColumns('proposals', OF_PROPOSALS);
  }
}
