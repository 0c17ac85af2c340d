import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { optional, text } from './schema-words.js';

const COLUMNS = [
  ['plans', 'mocked'],
  ['plans', 'removal'],
  ['proposals', 'abandonments'],
] as const;

export class OrderAndRemovals1798520000300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [table, name] of COLUMNS)
      await runner.addColumn(table, new TableColumn({ name, ...optional(text) }));
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const [table, name] of COLUMNS) await runner.dropColumn(table, name);
  }
}
