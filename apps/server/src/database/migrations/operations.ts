import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { boolean, optional, text } from './schema-words.js';

export class Operations1798520000400 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.addColumn('plans', new TableColumn({ name: 'operation', ...optional(text) }));
    await runner.addColumn('batches', new TableColumn({ name: 'verbose', ...optional(boolean) }));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumn('batches', 'verbose');
    await runner.dropColumn('plans', 'operation');
  }
}
