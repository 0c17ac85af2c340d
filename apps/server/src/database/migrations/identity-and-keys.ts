import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { bigint, integer, key, optional, table, text } from './schema-words.js';

const tables = () => [
  table('signing_keys', {
    id: key(text),
    publicKey: text,
    sealedPrivateKey: text,
    signsFrom: bigint,
    neededUntil: bigint,
  }),
  table('identity_grants', { runId: key(text), claims: text, terms: text, auditSubject: text }),
  table('wrapping_key', { id: key(integer), keyId: text }),
  table('key_holders', { nodeId: key(text), keyIds: text }),
];

export class IdentityAndKeys1798520000600 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const one of tables()) await runner.createTable(one);
    await runner.addColumn('data_keys', new TableColumn({ name: 'context', ...optional(text) }));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropColumn('data_keys', 'context');
    for (const { name } of tables()) await runner.dropTable(name);
  }
}
