import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { optional, text } from './schema-words.js';

const COLUMNS = ['baseSha', 'hazards', 'policies'];

export class PlanReview1798250000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const columns = COLUMNS.map((name) => new TableColumn({ name, ...optional(text) }));
    await runner.addColumns('plans', columns);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumns('plans', COLUMNS);
  }
}
