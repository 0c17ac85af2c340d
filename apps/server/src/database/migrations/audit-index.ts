import { TableIndex, type MigrationInterface, type QueryRunner } from 'typeorm';
import { z } from 'zod';
import { bigint, index, integer, key, optional, table, text } from './schema-words.js';

const PAGE = 500;

const COLUMNS = {
  seq: key(integer),
  at: bigint,
  actor: text,
  family: text,
  action: text,
  repo: optional(text),
  pull: optional(integer),
  dir: optional(text),
  project: optional(text),
  plan: optional(text),
  run: optional(text),
};

const INDICES = [
  ...['actor', 'family', 'action', 'repo', 'dir', 'project', 'plan', 'run'].map((column) =>
    index(`audit_index_${column}`, column, 'seq'),
  ),
  index('audit_index_pull', 'pull', 'repo', 'seq'),
];

// A copy of audit/index-row.ts as it was, so that this migration always does the same.
const toKey = (value: string) =>
  Buffer.from(value.slice(0, 600)).toString().replaceAll('\0', '\uFFFD');
const keyed = z.string().transform(toKey).nullable().default(null);
const storedEvent = z.object({
  time: z.iso.datetime(),
  actor: z.string(),
  action: z.string(),
  subject: z.object({
    repo: keyed,
    pull: z.int().nullable().default(null),
    dir: keyed,
    project: keyed,
    plan: keyed,
    run: keyed,
  }),
});
const storedRows = z.array(z.object({ seq: z.coerce.number(), body: z.string() }));

/** In the order of `COLUMNS`. A damaged event must not stop the server; the chain check names it. */
function valuesOf(seq: number, body: string): unknown[] {
  try {
    const { time, actor, action, subject } = storedEvent.parse(JSON.parse(body));
    const { repo, pull, dir, project, plan, run } = subject;
    const who = toKey(actor.toLowerCase());
    const family = action.replace(/\..*/, '');
    return [seq, Date.parse(time), who, family, action, repo, pull, dir, project, plan, run];
  } catch {
    return [seq, 0, '', '', '', null, null, null, null, null, null];
  }
}

async function insert(runner: QueryRunner, rows: unknown[][]): Promise<void> {
  const names = Object.keys(COLUMNS).map((name) => `"${name}"`);
  let position = 0;
  const placeholder = () => runner.dataSource.driver.createParameter('value', position++);
  const tuples = rows.map((row) => `(${row.map(placeholder).join(',')})`);
  await runner.query(
    `INSERT INTO audit_index (${names.join(',')}) VALUES ${tuples.join(',')}`,
    rows.flat(),
  );
}

export class AuditIndex1798178400007 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.createTable(table('audit_index', COLUMNS));
    for (let after = 0; ;) {
      const rows = storedRows.parse(
        await runner.query(
          `SELECT seq, body FROM audit_events WHERE seq > ${after} ORDER BY seq LIMIT ${PAGE}`,
        ),
      );
      const last = rows.at(-1);
      if (!last) break;
      await insert(
        runner,
        rows.map(({ seq, body }) => valuesOf(seq, body)),
      );
      after = last.seq;
    }
    // Building an index over a full table is far quicker than keeping it up row by row.
    for (const definition of INDICES) {
      await runner.createIndex('audit_index', new TableIndex(definition));
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.dropTable('audit_index');
  }
}
