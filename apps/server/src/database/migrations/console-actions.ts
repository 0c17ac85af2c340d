import { TableColumn, TableIndex, type MigrationInterface, type QueryRunner } from 'typeorm';
import { bigint, index, integer, key, optional, table, text } from './schema-words.js';

const tables = () => [
  table('freeze', { id: key(integer), by: text, reason: text, since: bigint }),
  table(
    'console_actions',
    {
      id: key(text),
      proposalId: text,
      repoId: text,
      number: integer,
      origin: text,
      command: text,
      planId: optional(text),
      lockKey: optional(text),
      reason: optional(text),
      createdAt: bigint,
      status: text,
      reply: optional(text),
    },
    index('console_actions_pending', 'proposalId', 'status'),
  ),
];

const INDICES = [
  ['plans', index('plans_project', 'projectKey', 'createdAt')],
  ['plans', index('plans_age', 'createdAt')],
  ['runs', index('runs_age', 'createdAt')],
] as const;

export class ConsoleActions1798178000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const definition of tables()) await runner.createTable(definition);
    await runner.addColumn('proposals', new TableColumn({ name: 'title', ...text, default: "''" }));
    await runner.addColumn(
      'lock_waiters',
      new TableColumn({ name: 'priority', ...integer, default: 0 }),
    );
    for (const [name, definition] of INDICES)
      await runner.createIndex(name, new TableIndex(definition));
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const [name, definition] of INDICES)
      await runner.dropIndex(name, new TableIndex(definition));
    await runner.dropColumn('lock_waiters', 'priority');
    await runner.dropColumn('proposals', 'title');
    for (const { name } of tables()) await runner.dropTable(name);
  }
}
