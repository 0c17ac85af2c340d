import 'reflect-metadata';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { loadStorageSettings } from '#config/load-settings';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { Approval, SeenReview } from '../approvals/approval.entities.js';
import { AuditIndexRow } from '../audit/audit-index.entity.js';
import { ConsoleAction } from '../commands/console-action.entity.js';
import { HandledComment } from '../commands/handled-comment.entity.js';
import { ownedBy } from '../common/pull-address.js';
import { LiveLogs } from '../logs/live-logs.js';
import { LOG_REMOVED, RunLogs } from '../logs/run-logs.js';
import { SealedLogs } from '../logs/sealed-logs.js';
import { Dispatcher } from '../outbox/dispatcher.js';
import { Outbox } from '../outbox/outbox.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Batch } from '../runs/batch.entity.js';
import { rescuedStateOf } from '../runs/run-artifacts.js';
import { Run } from '../runs/run.entity.js';
import { openStorage } from '../storage.js';
import { DataKey } from '../vault/data-key.entity.js';
import { Vault } from '../vault/vault.js';
import { Retention } from './retention.js';

const BLANKS = { text: '', integer: 0, bigint: 0, boolean: false, 'simple-json': [] };
const repoId = 'host/acme/infra';

async function start(retentionMs) {
  const settings = await loadStorageSettings({ 'data-dir': scratchDir() }, {});
  const { database, ring, store } = await openStorage(settings, 'server', 0);
  onTestFinished(() => database.close());
  const runtime = { logger: pino({ enabled: false }), now: () => 1000, settings: { retentionMs } };
  const dispatcher = new Dispatcher(database, runtime);
  const outbox = new Outbox(database, dispatcher, runtime);
  const vault = new Vault(database, ring, store, outbox, dispatcher);
  const newLogs = () => {
    const parts = [new LiveLogs(database, vault), new SealedLogs(database, vault)];
    return new RunLogs(database, vault, ...parts, runtime);
  };

  /** With a blank in each column that needs a value. */
  const insert = (entity, rows) =>
    database.transaction((tx) => {
      const blanks = tx.connection
        .getMetadata(entity)
        .columns.filter(({ isNullable, isGenerated }) => !isNullable && !isGenerated)
        .map(({ propertyName, type }) => [propertyName, BLANKS[type]]);
      const filled = [rows].flat().map((row) => ({ ...Object.fromEntries(blanks), ...row }));
      return tx.insert(entity, filled);
    });
  const list = (entity, column) =>
    database.transaction(async (tx) =>
      (await tx.find(entity)).map((row) => row[column]).toSorted(),
    );

  /** Its first run is `run-NUMBER-0`. */
  async function addPull(number, { state = 'closed', endedAt = 0, closedAt = 0, runs = 1 } = {}) {
    const pull = ownedBy({ repoId, number });
    const ids = Array.from({ length: runs }, (_, n) => `run-${number}-${n}`);
    await insert(Proposal, { ...pull, id: pull.proposalId, state });
    await insert(AuditIndexRow, { seq: number, at: closedAt, repo: repoId, pull: number });
    for (const entity of [Batch, ConsoleAction]) await insert(entity, { ...pull, id: ids[0] });
    for (const entity of [Approval, SeenReview, HandledComment]) await insert(entity, pull);
    const rows = ids.map((id) => ({ ...pull, id, planId: id, status: 'finished', endedAt }));
    for (const entity of [Plan, Run]) await insert(entity, rows);
    await newLogs().storeFinal(ids[0], { log: 'all\n', shownLog: 'shown\n' });
  }

  const retention = new Retention(database, newLogs(), runtime);
  return { database, outbox, vault, retention, newLogs, insert, list, addPull };
}

it("removes an expired pull's records, but nothing recent, open, unresolved or unreported", async () => {
  const { database, outbox, vault, retention, insert, list, addPull } = await start({
    logs: null,
    runs: 500,
  });
  await addPull(1, { runs: 45, closedAt: 500 });
  await addPull(2, { state: 'open' });
  await addPull(3, { closedAt: 501 });
  await addPull(4, { endedAt: 501 });
  await addPull(5);
  await insert(ProjectRecord, { openRunId: 'run-5-0', unresolved: 'outcome-unknown' });
  await addPull(6);
  await database.transaction((tx) => outbox.reportBatch(tx, `${repoId}#6`, 'run-6-0'));
  await addPull(7, { state: 'merged' });
  await vault.write(rescuedStateOf('run-1-0'), Buffer.from('state'));

  await retention.pass();

  const kept = [2, 3, 4, 5, 6].map((number) => `run-${number}-0`);
  for (const entity of [Run, Plan, Batch, ConsoleAction])
    expect(await list(entity, 'id'), entity.name).toEqual(kept);
  expect(await list(Approval, 'id')).toHaveLength(5);
  expect(await list(DataKey, 'id')).toEqual([
    ...kept.map((id) => `log-${id}`),
    'rescued-state-run-1-0',
    ...kept.map((id) => `shown-log-${id}`),
  ]);
  for (const entity of [Proposal, SeenReview, HandledComment])
    expect(await list(entity, 'id'), entity.name).toHaveLength(7);
});

it('removes old logs alone, and says so also on a server that had one open', async () => {
  const { database, retention, newLogs, insert, list, addPull } = await start({
    logs: 500,
    runs: null,
  });
  await addPull(1, { endedAt: 500, runs: 25 });
  await addPull(2, { state: 'open' });
  await addPull(3, { endedAt: 501 });
  await addPull(4);
  await insert(ProjectRecord, { openRunId: 'run-4-0', unresolved: 'state-rescued' });
  const elsewhere = newLogs();
  const linesOf = async (id) =>
    (await elsewhere.open(await database.read((tx) => tx.findOneBy(Run, { id })))).lines;
  expect(await linesOf('run-1-0')).toEqual(['shown']);

  await retention.pass();

  for (const id of ['run-1-0', 'run-1-24']) expect(await linesOf(id)).toEqual([LOG_REMOVED]);
  for (const number of [2, 3, 4]) expect(await linesOf(`run-${number}-0`)).toEqual(['shown']);
  expect(await list(DataKey, 'id')).toHaveLength(6);
  expect(await list(Run, 'id')).toHaveLength(28);
});
