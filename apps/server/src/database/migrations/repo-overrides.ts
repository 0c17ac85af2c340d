import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { optional, text } from './schema-words.js';

export class RepoOverrides1798520000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.addColumn('plans', new TableColumn({ name: 'overrides', ...optional(text) }));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumn('plans', 'overrides');
  }
}
