import type { MigrationInterface, QueryRunner } from 'typeorm';
import { index, optional, serial, table, text } from './schema-words.js';

export class PolicyApprovals1798250000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(
      table(
        'policy_approvals',
        {
          id: serial,
          proposalId: text,
          projectKey: text,
          planId: text,
          fingerprint: text,
          user: text,
          result: text,
          endedBy: optional(text),
        },
        index('policy_approvals_proposal', 'proposalId'),
      ),
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('policy_approvals');
  }
}
