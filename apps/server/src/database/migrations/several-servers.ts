import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { bigint, integer, key, optional, table, text } from './schema-words.js';

const tables = () => [
  table('nodes', {
    id: key(text),
    role: text,
    hostname: text,
    version: text,
    engines: text,
    poolSize: integer,
    startedAt: bigint,
    seenAt: bigint,
    leftAt: optional(bigint),
  }),
  table('store_marker', { id: key(text) }),
];

const COLUMNS = [
  ['runs', { name: 'nodeId', ...optional(text) }],
  ['runs', { name: 'turn', ...integer, default: 1 }],
  ['outbox', { name: 'claimedBy', ...optional(text) }],
  ['outbox', { name: 'claimedUntil', ...optional(bigint) }],
  ['outbox', { name: 'createdAt', ...optional(bigint) }],
] as const;

export class SeveralServers1798250000200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const definition of tables()) await runner.createTable(definition);
    for (const [name, column] of COLUMNS) await runner.addColumn(name, new TableColumn(column));
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const [name, column] of COLUMNS) await runner.dropColumn(name, column.name);
    for (const { name } of tables()) await runner.dropTable(name);
  }
}
