import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { bigint, optional, text } from './schema-words.js';

export class Conversation1798520000800 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.addColumns('batches', [
      new TableColumn({ name: 'automerge', ...optional(text) }),
      new TableColumn({ name: 'foldedAt', ...optional(bigint) }),
    ]);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumns('batches', ['automerge', 'foldedAt']);
  }
}
