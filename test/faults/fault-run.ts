import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Cluster } from '../support/cluster/cluster.js';
import { eventually } from '../support/e2e/eventually.js';
import { backendRule } from '../support/e2e/gate.js';
import { runPlanlock } from '../support/e2e/planlock-setup.js';
import { startGithubRig } from '../support/forge/index.js';
import { query } from '../support/services/postgres.js';
import { StateBackend } from '../support/state-backend.js';
import { Author, type Surroundings } from './author.js';
import { figuresOf } from './figures.js';
import { leaseForThisMachine } from './lease.js';
import { findViolations, type History } from './oracle.js';
import { Saboteur } from './saboteur.js';
import { PROJECTS, roundsOf, storyOf, type Story } from './schedule.js';
import { LONG_PATIENCE_MS, ticketsIn, Witness } from './witness.js';
import { runsOn } from './worker-runs.js';

const LEAST_LEASE_MS = 4000;
const OPEN_PULLS = 4;
const IN_BACKEND = PROJECTS.filter((project) => project !== 'managed');
const LAST_STORY: Story = {
  projects: PROJECTS,
  prelude: 'apply unapproved',
  appliesAtOnce: 1,
  ending: 'merge',
};

/** `FAULT_SEED` replaces a test's own seed. */
export function seedOr(fixed: number): number {
  const seed = Number(process.env.FAULT_SEED ?? fixed);
  if (!Number.isSafeInteger(seed)) throw new Error('FAULT_SEED must be a whole number.');
  return seed;
}

/** Plays `rounds` of faults on a busy cluster, and fails on any broken promise. */
export async function runFaults(seed: number, rounds: number) {
  const { rig, backend, witness, cluster, repo, leaseMs } = await setUp();
  const saboteur = new Saboteur(cluster, witness, leaseMs);
  const authors: Author[] = [];
  let isOver = false;
  const around: Surroundings = {
    repo,
    isOver: () => isOver,
    async cleanUpAfterApply(projects) {
      const isAtWork = () =>
        cluster.workers.apply.flatMap(runsOn).some((dir) => projects.includes(dir));
      await eventually(
        () => !isAtWork(),
        () => `An apply of ${projects.join()} does not end.`,
        LONG_PATIENCE_MS,
      );
      for (const project of projects) backend.locks.delete(project);
    },
  };
  const work = (story: Story, surroundings = around) => {
    const author = new Author(`change-${authors.length}`, story, surroundings);
    authors.push(author);
    return author.work();
  };
  const keepWorking = async () => {
    while (!around.isOver()) await work(storyOf(seed, authors.length));
  };
  const keepStriking = async () => {
    for (const round of roundsOf(seed, rounds)) if (!around.isOver()) await saboteur.play(round);
    isOver = true;
  };
  const readHistory = async (): Promise<History> => ({
    pulls: await Promise.all(authors.map((author) => author.history())),
    calls: witness.calls,
    writes: backend.writes.map(({ state, lock, at }) => ({
      ticket: ticketOfState(state),
      lockId: lock && JSON.parse(lock).ID,
      at,
    })),
    audit: await cluster.auditEvents(),
  });

  try {
    await Promise.all([keepStriking(), ...Array.from({ length: OPEN_PULLS }, keepWorking)]);
    const deadline = Date.now() + LONG_PATIENCE_MS;
    await work(LAST_STORY, { ...around, isOver: () => Date.now() > deadline });
    expect(authors.at(-1)!.isApplied, 'the last pull is applied').toBe(true);
    await drained(cluster);
  } catch (cause) {
    isOver = true;
    const pulls = await Promise.all(authors.slice(-OPEN_PULLS - 1).map((one) => one.describe()));
    const logs = cluster.nodes.map(({ dir, log }) => `${dir}\n${log.slice(-1500)}`);
    throw new Error([`FAULT_SEED=${seed}`, ...pulls, ...logs].join('\n\n'), { cause });
  }

  const history = await readHistory();
  expect(findViolations(history)).toEqual([]);
  await expectChainVerifies(cluster, history);
  const { strikes } = saboteur;
  return { leaseMs, ...figuresOf(history, strikes, witness.ticketsDrawn, rig.webhooks.deliveries) };
}

async function setUp() {
  const [leaseMs, rig, backend, witness] = await Promise.all([
    leaseForThisMachine(LEAST_LEASE_MS),
    startGithubRig(),
    StateBackend.start(),
    Witness.start(),
  ]);
  const rules = IN_BACKEND.map((dir) => ({ ...backendRule(backend), dir }));
  const cluster = new Cluster(rig, {
    workers: 2,
    repos: JSON.stringify({ repos: [{ id: '/.*/', managed_state: true, rules }] }),
    flags: { 'lease-timeout': `${leaseMs}ms`, 'reconcile-interval': `${leaseMs}ms` },
    workerFlags: { 'parallel-pool-size': '2' },
  });
  onTestFinished(async () => {
    await cluster.destroy();
    await Promise.all([rig.stop(), backend.close(), witness.close()]);
  });
  const files = PROJECTS.map((name) => [
    `${name}/main.tf`,
    (IN_BACKEND.includes(name) ? backend.block(name) : '') + witness.project(name),
  ]);
  const [repo] = await Promise.all([rig.createRepo(Object.fromEntries(files)), cluster.start()]);
  return { rig, backend, witness, cluster, repo, leaseMs };
}

/** Every state that an apply writes holds the data source as its plan read it. */
function ticketOfState(state: string): string {
  const source = JSON.parse(state).resources.find(({ mode }) => mode === 'data');
  return ticketsIn(JSON.stringify(source))[0];
}

/** With every pull ended, nothing may be left to do or to hold. */
async function drained(cluster: Cluster): Promise<void> {
  const leftOver = () =>
    query(
      cluster.storageFlags['database-url']!,
      `SELECT 'message ' || topic || ' ' || lane AS it FROM outbox
       UNION ALL SELECT status || ' run ' || id FROM runs WHERE status IN ('queued', 'running')
       UNION ALL SELECT 'lock ' || key FROM locks`,
    );
  await eventually(
    async () => (await leftOver()).length === 0,
    async () => `The cluster did not drain: ${JSON.stringify(await leftOver())}`,
  );
}

/** The heads that comments quote show that no crash took events off the end. */
async function expectChainVerifies(cluster: Cluster, { pulls }: History): Promise<void> {
  const [log, key] = await Promise.all(
    ['export', 'key'].map(async (what) => {
      const file = join(cluster.dir, `audit-${what}`);
      writeFileSync(file, (await cluster.cli('audit', what)).stdout);
      return file;
    }),
  );
  const heads = pulls
    .flatMap(({ comments }) => comments)
    .flatMap(({ body }) => /Audit chain head: event \d+, `(\w+)`/.exec(body)?.[1] ?? []);
  expect(heads).not.toEqual([]);
  const verdict = await runPlanlock([
    'audit',
    'verify',
    log,
    '--key',
    key,
    ...heads.map((head) => `--head=${head}`),
  ]);
  expect(verdict).toMatchObject({ code: 0, stderr: '' });
}
