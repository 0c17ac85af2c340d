import 'reflect-metadata';
import { expect, it, onTestFinished } from 'vitest';
import { loadStorageSettings } from '#config/load-settings';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { Plan } from '../plans/plan.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Run } from '../runs/run.entity.js';
import { StateRename } from '../state/state.entities.js';
import { openStorage } from '../storage.js';
import { CheckStarter } from './check-starter.js';
import { Checks } from './checks.js';
import { countProjectsByDrift } from './drift-readings.js';
import { DriftRetention } from './drift-retention.js';
import { DriftCheck, DriftWatch } from './drift.entities.js';
import { Outages } from './outages.js';
import { hasMoved, standingOf } from './project-history.js';
import { Scheduler } from './scheduler.js';
import { Watches } from './watches.js';

const HOUR = 3_600_000;
const BLANKS = { text: '', integer: 0, bigint: 0, boolean: false, 'simple-json': {} };
const hourly = { cron: '0 * * * *', timeZone: 'UTC', jitterMs: 0 };
const ignore = async () => {};

async function start() {
  const settings = await loadStorageSettings({ 'data-dir': scratchDir() }, {});
  const { database } = await openStorage(settings, 'server', 0);
  onTestFinished(() => database.close());
  const clock = { now: HOUR / 2 };
  const runtime = { now: () => clock.now, settings: { retentionMs: { logs: null, runs: null } } };
  const checks = new Checks(null, null, { tell: ignore }, { record: ignore }, runtime);
  const pool = { read: async () => ({ slots: 1, waiting: 0, running: 0, checks: 0 }) };
  const all = (entity) => database.read((tx) => tx.find(entity));
  const wanted = { projectKey: 'app', project: { dir: 'app' }, schedule: hourly };
  const watches = new Watches(checks, null, null, runtime);
  const discover = () => database.transaction((tx) => watches.replace(tx, 'repo', [wanted]));
  await discover();
  return {
    database,
    runtime,
    checks,
    clock,
    all,
    discover,
    pass: () => new Scheduler(database, checks, pool, runtime).pass(),
    end: (verdict) =>
      database.transaction(async (tx) => {
        const check = await tx.findOneByOrFail(DriftCheck, { status: 'queued' });
        await tx.update(DriftCheck, check.id, { commitSha: 'a1' });
        await checks.end(tx, check, verdict);
      }),
    insert: (entity, row) =>
      database.transaction((tx) => {
        const blanks = tx.connection
          .getMetadata(entity)
          .columns.filter(({ isNullable }) => !isNullable)
          .map(({ propertyName, type }) => [propertyName, BLANKS[type]]);
        return tx.insert(entity, { ...Object.fromEntries(blanks), ...row });
      }),
  };
}

const CLEAN = { status: 'clean', findings: [] };

it('makes one check of all the times that a downtime missed', async () => {
  const { clock, all, pass, end, discover } = await start();
  await pass();
  expect(await all(DriftCheck)).toEqual([]);

  clock.now += 50 * HOUR;
  await discover();
  await pass();
  await end(CLEAN);
  await pass();

  expect(await all(DriftCheck)).toHaveLength(1);
  expect(await all(DriftWatch)).toMatchObject([{ dueAt: 51 * HOUR, pendingId: null }]);
});

it('checks again after an apply that may have mended a finding', async () => {
  const { database, clock, all, pass, end, insert } = await start();
  clock.now += HOUR;
  await pass();
  await end({ status: 'differs', findings: [{ cause: 'outside' }] });
  await pass();
  expect(await all(DriftCheck)).toHaveLength(1);
  expect(await database.read(countProjectsByDrift)).toContainEqual({ state: 'outside', count: 1 });

  await insert(ProjectRecord, { key: 'app', stateVersion: 2 });
  await pass();

  expect(await all(DriftCheck)).toHaveLength(2);
});

const APPLIED = { proposalId: 'pull', status: 'spent', apply: { outcome: 'applied' }, basis: {} };

it('checks again when the pull that a finding names has ended', async () => {
  const { database, clock, all, pass, end, insert } = await start();
  await insert(Proposal, { id: 'pull', number: 1, state: 'open' });
  await insert(Plan, { ...APPLIED, id: 'plan' });
  clock.now += HOUR;
  await pass();
  await end({ status: 'differs', findings: [{ cause: 'open-pull' }] });
  const setup = { appliedPlanIds: ['plan'] };
  await database.transaction((tx) => tx.updateAll(DriftCheck, { setup }));
  await pass();
  expect(await all(DriftCheck)).toHaveLength(1);

  await database.transaction((tx) => tx.updateAll(Proposal, { state: 'merged' }));
  await pass();

  expect(await all(DriftCheck)).toHaveLength(2);
});

it("counts what a pull applies to a managed state under the directory's new name", async () => {
  const { database, insert } = await start();
  const workspace = 'default';
  const checked = { projectKey: 'old', repoId: 'repo', project: { dir: 'old', workspace } };
  const standing = () => database.read((tx) => standingOf(tx, checked));
  await insert(Proposal, { id: 'pull', number: 1, state: 'open' });
  await insert(StateRename, { repoId: 'repo', proposalId: 'pull', fromDir: 'old', toDir: 'new' });
  const before = await standing();

  for (const dir of ['new', 'other'])
    await insert(Plan, { ...APPLIED, id: dir, projectKey: dir, dir, workspace });

  expect((await standing()).appliedPlanIds).toEqual(['new']);
  expect([hasMoved(before, before), hasMoved(before, await standing())]).toEqual([false, true]);
});

it.each([
  ['every plan worker', { slots: 0, waiting: 0 }, 'No plan worker'],
  ['the forge, for which a pull waits too,', { slots: 4, waiting: 1 }, 'The forge is down'],
])(
  'fails a check once %s has been away for an hour, however old the check',
  async (_, load, why) => {
    const { database, runtime, checks, clock, all, pass } = await start();
    const outages = new Outages(runtime);
    const pool = { read: async () => ({ ...load, running: 0, checks: 0 }) };
    const starter = new CheckStarter(
      database,
      null,
      null,
      null,
      null,
      pool,
      outages,
      null,
      checks,
      runtime,
    );
    const after = async (ms) => {
      clock.now += ms;
      if (load.slots > 0) outages.note('repo', why);
      await starter.pass(new AbortController().signal);
      return (await all(DriftCheck))[0];
    };
    clock.now += HOUR;
    await pass();

    expect((await after(5 * HOUR)).status).toBe('queued');
    expect((await after(HOUR / 2)).status).toBe('queued');
    expect(await after(HOUR / 2)).toMatchObject({
      status: 'failed',
      failure: expect.stringContaining(why),
    });
  },
);

it('starts a check afresh whose run a restore has ended', async () => {
  const { database, clock, all, pass, insert } = await start();
  clock.now += HOUR;
  await pass();
  await insert(Run, { id: 'run', status: 'withdrawn' });
  await database.transaction((tx) => tx.updateAll(DriftCheck, { status: 'running', runId: 'run' }));

  await pass();

  expect(await all(DriftCheck)).toMatchObject([{ status: 'queued', runId: null }]);
});

it("removes old checks with their runs, but never a project's latest", async () => {
  const { database, runtime, clock, all, insert } = await start();
  for (const id of ['old', 'latest']) {
    await insert(DriftCheck, { id, runId: id, endedAt: 1 });
    await insert(Run, { id, planId: 'drift', endedAt: 1 });
  }
  await insert(Run, { id: 'of-a-pull', planId: 'plan', endedAt: 1 });
  await database.transaction((tx) => tx.updateAll(DriftWatch, { latestId: 'latest' }));
  const retention = new DriftRetention(database, { remove: ignore }, runtime);
  const ids = async (entity) =>
    (await all(entity)).map(({ id }) => id).toSorted((a, b) => a.localeCompare(b));
  await retention.pass();
  expect(await ids(DriftCheck)).toEqual(['latest', 'old']);

  clock.now += 91 * 24 * HOUR;
  await retention.pass();

  expect([await ids(DriftCheck), await ids(Run)]).toEqual([['latest'], ['latest', 'of-a-pull']]);
});
