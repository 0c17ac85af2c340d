import { TableIndex, type MigrationInterface, type QueryRunner } from 'typeorm';
import { index } from './schema-words.js';

// The gate asks these for each project, and would otherwise go through all the others each time.
const INDICES = [
  ['approvals', index('approvals_project', 'proposalId', 'projectKey')],
  ['policy_approvals', index('policy_approvals_project', 'proposalId', 'projectKey')],
  ['projects', index('projects_dir', 'repoId', 'dir')],
  ['projects', index('projects_open', 'repoId', 'openRunId')],
  ['projects', index('projects_unresolved', 'repoId', 'unresolved')],
  ['projects', index('projects_location', 'locationDigest')],
  ['projects', index('projects_lineage', 'lineage')],
] as const;

export class GateIndices1798540000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [table, options] of INDICES)
      await runner.createIndex(table, new TableIndex(options));
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const [table, options] of INDICES) await runner.dropIndex(table, new TableIndex(options));
  }
}
