import type { MigrationInterface, QueryRunner } from 'typeorm';
import { integer, key, table, text } from './schema-words.js';

export class LiveLogs1798250000300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(table('log_chunks', { runId: key(text), position: key(integer) }));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('log_chunks');
  }
}
