import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { optional, text } from './schema-words.js';

export class PlansInTurn1798520000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.addColumn('batches', new TableColumn({ name: 'inTurn', ...optional(text) }));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumn('batches', 'inTurn');
  }
}
