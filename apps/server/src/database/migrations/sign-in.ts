import type { MigrationInterface, QueryRunner } from 'typeorm';
import { bigint, index, key, optional, table, text, unique } from './schema-words.js';

const tables = () => [
  table('accounts', { id: key(text), identity: text, grant: optional(text), signedInAt: bigint }),
  table('sessions', { digest: key(text), data: text, expiresAt: bigint }),
  table(
    'api_tokens',
    {
      id: key(text),
      digest: text,
      accountId: text,
      name: text,
      scopes: text,
      createdAt: bigint,
      expiresAt: bigint,
      lastUsedAt: optional(bigint),
    },
    unique('api_tokens_digest', 'digest'),
    index('api_tokens_account', 'accountId'),
  ),
];

export class SignIn1798243200500 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const definition of tables()) await runner.createTable(definition);
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const { name } of tables()) await runner.dropTable(name);
  }
}
