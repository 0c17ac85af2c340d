import { TableColumn, type MigrationInterface, type QueryRunner } from 'typeorm';
import { bigint, boolean, index, integer, key, optional, table, text } from './schema-words.js';

const COLUMNS = [
  ['state_versions', 'writer', text],
  ['state_versions', 'resources', integer],
  ['plans', 'stateHome', text],
] as const;

const RENAMES = table(
  'state_renames',
  {
    id: key(text),
    repoId: text,
    proposalId: text,
    headSha: text,
    baseBranch: text,
    intoDefaultBranch: boolean,
    fromDir: text,
    toDir: text,
    stateKey: text,
    acceptedIn: optional(text),
    createdAt: bigint,
  },
  index('state_renames_repo', 'repoId'),
);

export class StateHistory1798530000500 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await allowNoRun(runner, true);
    for (const [name, column, type] of COLUMNS)
      await runner.addColumn(name, new TableColumn({ name: column, ...optional(type) }));
    await runner.createTable(RENAMES);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable(RENAMES);
    for (const [name, column] of COLUMNS) await runner.dropColumn(name, column);
    await allowNoRun(runner, false);
  }
}

function allowNoRun(runner: QueryRunner, isNullable: boolean): Promise<void> {
  const column = new TableColumn({ name: 'runId', ...text, isNullable });
  return runner.changeColumn('state_versions', 'runId', column);
}
