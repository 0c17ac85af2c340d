import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { bigint, key, optional, table, text } from './schema-words.js';

export class ForgeBudget1798530000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(
      table('forge_accounts', { id: key(text), pausedUntil: bigint, writes: text }),
    );
    await runner.addColumn('sent_statuses', new TableColumn({ name: 'state', ...optional(text) }));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumn('sent_statuses', 'state');
    await runner.dropTable('forge_accounts');
  }
}
