import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { PROTOCOL_VERSION } from '#core/worker-protocol';
import { LOG_REMOVED, NO_FINAL_LOG } from '#server/logs/run-logs';
import { HttpGateway } from '#worker/remote/http-gateway';
import { ServerClient } from '#worker/remote/server-client';
import { Cluster, WORKER_TOKENS } from '../support/cluster/cluster.js';
import { approveAndApply, ask, planned, replanned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { API_SECRET } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { query } from '../support/services/postgres.js';

const headers = { 'X-Atlantis-Token': API_SECRET };

let rig;
let cluster;
let one;
let two;

beforeAll(async () => {
  rig = await startGithubRig();
  const flags = { 'lease-timeout': '10m', 'reconcile-interval': '2s' };
  cluster = new Cluster(rig, { workers: 0, flags });
  await cluster.start();
  [one, two] = cluster.servers;
  // It only tells the servers of its engines. The first test plays the worker itself.
  await (await cluster.addWorker('plan')).stop();
});

afterAll(async () => {
  await cluster?.destroy();
  await rig?.stop();
});

const get = (path, server = cluster) => fetch(`${server.url}/${path}`, { headers });
const read = async (path, server = cluster) => (await get(`api/v1/${path}`, server)).json();
const scrape = async (server) => (await (await get('metrics', server)).text()).split('\n');
const sql = (text) => query(cluster.storageFlags['database-url'], text);
const stored = () => cluster.backing.s3.list(cluster.bucket);
const until = (probe) => eventually(probe, () => cluster.log);

async function total(series) {
  const lines = [...(await scrape(one)), ...(await scrape(two))];
  return lines
    .filter((line) => line.startsWith(`${series} `))
    .reduce((sum, line) => sum + Number(line.slice(series.length)), 0);
}

function readiness(server, failed, search = '') {
  return until(async () => {
    const reply = await get(`readyz${search}`, server);
    const body = await reply.json();
    return String(body.failed ?? []) === String(failed) && { status: reply.status, body };
  });
}

async function openPull() {
  const repo = await rig.createRepo({ 'app/README.md': 'The app.\n' });
  return repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
}

function planWorkerAt(server) {
  return new HttpGateway(new ServerClient(server.url, WORKER_TOKENS.plan), {
    protocol: PROTOCOL_VERSION,
    id: randomUUID(),
    role: 'plan',
    hostname: 'test',
    version: '0.0.0',
    engines: [],
    poolSize: 1,
    sandbox: 'bubblewrap',
    passEnv: [],
  });
}

it('keeps one live log whichever server is asked, killed, or without its store', async () => {
  await openPull();
  const { id } = await until(async () => (await read('runs')).items[0]);
  const log = (server) => read(`runs/${id}/log`, server);
  const firstTry = await planWorkerAt(one).claim(id, 'plan');
  await planWorkerAt(one).appendLog(firstTry.lease, 0, ['of the first try']);
  const given = await log(two);
  await planWorkerAt(two).release(firstTry.lease);

  const { lease } = await planWorkerAt(two).claim(id, 'plan');
  await planWorkerAt(one).appendLog(lease, 0, ['alpha', 'beta']);
  await planWorkerAt(two).appendLog(firstTry.lease, 2, ['too late']);
  expect((await log(two)).lines).toEqual(['alpha', 'beta']);
  await one.stop('SIGKILL');
  await planWorkerAt(two).appendLog(lease, 0, ['alpha', 'beta', 'gamma']);
  await one.start();

  const live = await log(one);
  expect(live).toMatchObject({ lines: ['alpha', 'beta', 'gamma'], complete: false });
  expect(await log(two)).toEqual(live);
  expect(given.lines).toEqual(['of the first try']);
  expect(given.edition).not.toBe(live.edition);
  const chunks = await sql('SELECT sealed FROM log_chunks');
  expect(chunks.map(({ sealed }) => /alpha|gamma/.test(atob(sealed)))).toEqual([false, false]);

  await cluster.backing.s3.cutOff();
  const result = { outcome: 'failed', output: 'It failed.' };
  await planWorkerAt(one).finish(lease, { phase: 'plan', result, log: 'all', shownLog: 'all' });
  const kept = { lines: [...live.lines, NO_FINAL_LOG], complete: true };
  expect(await log(two)).toMatchObject(kept);

  await cluster.backing.s3.reconnect();
  await until(async () => (await sql('SELECT 1 FROM log_chunks')).length === 0);
  expect(await log(one)).toMatchObject({ ...kept, edition: 'partial' });
});

it("counts runs and blockers once over all servers, then removes a closed pull's records", async () => {
  await Promise.all([cluster.addWorker('plan'), cluster.addWorker('apply')]);
  const pull = await openPull();
  await planned(pull);
  await ask(pull, 'atlantis apply');
  await approveAndApply(pull);
  const run = (await read('runs?phase=apply')).items[0];
  const [stillOpen] = (await read('runs')).items.slice(-1);

  expect(await total('planlock_apply_blockers_total{kind="not-approved"}')).toBe(1);
  expect(await total('planlock_queue_wait_seconds_count{phase="apply"}')).toBe(1);
  const applied = 'planlock_run_duration_seconds_count{phase="apply",outcome="applied"}';
  expect(await total(applied)).toBe(1);
  expect(await scrape(two)).toEqual(
    expect.arrayContaining([
      'planlock_servers 2',
      'planlock_workers{role="plan"} 1',
      'planlock_locks 1',
    ]),
  );
  expect(await sql('SELECT 1 FROM log_chunks')).toEqual([]);
  expect(cluster.workers.apply[0].log).toContain(`"runId":"${run.id}"`);
  expect(one.log + two.log).toMatch(new RegExp(`"requestId":"[^"]+","runId":"${run.id}"`));
  expect(cluster.log).not.toMatch(/heartbeat"|metrics"/);

  expect((await read(`runs/${run.id}/log`, one)).edition).toBe('final');
  await pull.close();
  await until(async () => (await read(`pulls/${run.plan.pull.id}`)).state === 'closed');
  await restartWith({ 'log-retention': '1s' });
  await until(async () => (await read(`runs/${run.id}/log`, one)).lines[0] === LOG_REMOVED);
  await until(async () => !(await stored()).some((key) => key.includes(run.id)));
  expect((await read(`runs/${run.id}/progress`)).done).toBe(1);

  const events = await cluster.auditEvents();
  await restartWith({ 'run-retention': '1s' });
  await until(async () => (await get(`api/v1/plans/${run.plan.id}`)).status === 404);
  for (const path of [`runs/${run.id}`, `runs/${run.id}/log`])
    expect((await get(`api/v1/${path}`)).status, path).toBe(404);
  // A managed state keeps its project within reach.
  const project = `projects/${run.plan.projectId}`;
  expect(await read(project)).toMatchObject({ dir: 'app', lockedBy: null });
  expect((await read(`${project}/state/versions`)).items).not.toEqual([]);
  const lists = ['runs', 'plans', 'projects', 'locks', 'inbox?section=attention'];
  for (const path of [...lists, `pulls/${run.plan.pull.id}`, `audit/applies/${run.id}`])
    expect((await get(`api/v1/${path}`)).status, path).toBe(200);
  expect((await read(`runs/${stillOpen.id}/log`)).lines).toContain('alpha');
  expect((await cluster.auditEvents()).slice(0, events.length)).toEqual(events);

  // Its state is still there, and its old comments are not run again.
  expect(await replanned(pull, () => pull.reopen())).toMatch(/No changes/i);
  const requests = (all) => all.filter(({ action }) => action === 'apply.request');
  expect(requests(await cluster.auditEvents())).toEqual(requests(events));
}, 600_000);

function restartWith(flags) {
  const restart = async (server) => {
    await server.stop();
    Object.assign(server.launch.flags, flags);
    await server.start();
  };
  return Promise.all(cluster.servers.map(restart));
}

it('says which part is down, and answers a scrape without the database', async () => {
  const { redis, s3, postgres } = cluster.backing;
  expect(await readiness(one, [])).toEqual({ status: 200, body: { status: 'ok' } });

  await redis.crash();
  s3.blackHole();
  expect(await readiness(one, ['queue', 'store'])).toEqual({
    status: 503,
    body: {
      status: 'error',
      error: 'The queue is down. The store is down.',
      failed: ['queue', 'store'],
    },
  });
  expect((await readiness(one, [], '?exclude=queue,store')).status).toBe(200);
  expect((await get('readyz?exclude=redis', one)).status).toBe(400);
  await Promise.all([redis.start(), s3.reconnect()]);
  await readiness(one, []);

  await postgres.stop();
  expect((await readiness(one, ['database'])).status).toBe(503);
  const lines = await scrape(one);
  expect(lines).toContain('planlock_database_up 0');
  expect(lines.join('\n')).toMatch(/^planlock_queue_wait_seconds_count/m);
  expect(lines.join('\n')).not.toMatch(/^planlock_locks/m);
});
