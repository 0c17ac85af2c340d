import { afterAll, beforeAll, expect, it } from 'vitest';
import { HELD_BACK } from '#review/live-filter';
import { planned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { API_SECRET, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { filesHolding } from '../support/e2e/search-files.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';

const REPOS = `
repos:
  - id: /.*/
    managed_state: true
    apply_requirements: []
    workflow: noisy
workflows:
  noisy:
    plan:
      steps: [init, plan]
    apply:
      steps:
        - run: { command: echo for-the-operator, output: hide }
        - apply
        - run: seq -f 'line %0100.0f' 100000
`;

let rig;
let server;

beforeAll(async () => {
  rig = await startGithubRig();
  server = await new PlanlockProcess(rig, { repos: REPOS }).start();
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

const get = (path, token = API_SECRET) =>
  fetch(`${server.url}/api/v1/${path}`, { headers: { 'X-Atlantis-Token': token } });
const read = async (path) => (await get(path)).json();
const statuses = async (id) =>
  (await read(`runs/${id}/progress`)).items.map(({ address, status }) => `${address} ${status}`);

function logWhen(id, isReady) {
  return eventually(
    async () => {
      const log = await read(`runs/${id}/log`);
      return isReady(log) && log;
    },
    async () => JSON.stringify(await read(`runs/${id}/log`)),
  );
}

async function openPull(main) {
  const repo = await rig.createRepo({ 'app/README.md': 'The app.\n' });
  return repo.openPull({ files: { 'app/main.tf': main } });
}

const newestRun = async (phase) => (await read(`runs?phase=${phase}&limit=1`)).items[0].id;

async function applyUpTo(latch) {
  const held = latch.inApply().replace('""', 'terraform_data.value.id');
  const last = 'resource "terraform_data" "last" { input = terraform_data.latch.id }\n';
  const pull = await openPull(valueProject('one', held + last));
  await planned(pull);
  await pull.comment('atlantis apply');
  await latch.reached();
  const id = await newestRun('apply');
  const live = await logWhen(id, ({ lines }) => lines.includes(HELD_BACK));
  return { id, live };
}

it('follows an apply, then pages through its final log', async () => {
  const latch = await Latch.start();
  const { id, live } = await applyUpTo(latch);

  expect(live.complete).toBe(false);
  expect(live.lines).toContain('terraform_data.latch: Creating...');
  expect(live.lines.join()).not.toMatch(/for-the-operator|\[id=/);
  expect((await read(`runs/${id}/log?from=2&limit=2`)).lines).toEqual(live.lines.slice(2, 4));
  expect(await statuses(id)).toEqual([
    'terraform_data.latch running',
    'terraform_data.last waiting',
    'terraform_data.value done',
  ]);

  latch.release();
  const final = await logWhen(id, ({ complete }) => complete);

  expect(final.edition).not.toBe(live.edition);
  const lines = [];
  while (lines.length < final.total) {
    lines.push(...(await read(`runs/${id}/log?from=${lines.length}&limit=20000`)).lines);
  }
  expect(lines.filter((line) => line.startsWith('line '))).toHaveLength(100_000);
  expect(lines.some((line) => line.includes('for-the-operator'))).toBe(false);
  expect((await server.cli('runs', 'log', id)).stdout.includes('for-the-operator')).toBe(true);
  expect(await read(`runs/${id}/progress?limit=2`)).toMatchObject({ total: 3, done: 3, next: '2' });
  expect((await read(`runs/${id}/progress?cursor=2`)).items).toHaveLength(1);
  expect((await get(`runs/${id}/progress?cursor=x`)).status).toBe(400);
  expect((await get(`runs/${id}/log`, 'wrong')).status).toBe(401);
  expect((await get('runs/absent/log')).status).toBe(404);
});

it('keeps the live log of a withdrawn plan, and of an apply that died with the server', async () => {
  const inPlan = await Latch.start();
  const pull = await openPull(valueProject('one', inPlan.inPlan()));
  await inPlan.reached();
  const planId = await newestRun('plan');
  const reading = 'data.terraform_remote_state.latch: Reading...';
  await logWhen(planId, ({ lines }) => lines.includes(reading));
  await pull.comment('atlantis unlock');
  await logWhen(planId, ({ complete }) => complete);
  inPlan.release();

  const inApply = await Latch.start();
  const { id, live } = await applyUpTo(inApply);
  await server.stop('SIGKILL');
  expect(filesHolding(reading, server.dataDir)).toEqual([]);
  inApply.release();
  await server.start();

  expect((await read(`runs/${planId}/log`)).lines).toContain(reading);
  const kept = await logWhen(id, ({ edition }) => edition === 'partial');
  expect(kept.complete).toBe(true);
  expect(kept.lines.slice(0, live.total)).toEqual(live.lines);
  expect((await statuses(id))[0]).toBe('terraform_data.latch failed');
});

it('has counted what happened since that start, for the API secret only', async () => {
  const scrape = (headers) => fetch(`${server.url}/metrics`, { headers });

  const text = await (await scrape({ authorization: `Bearer ${API_SECRET}` })).text();

  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'planlock_run_duration_seconds_count{phase="apply",outcome="lost"} 1',
      'planlock_runs{phase="apply",status="running"} 0',
      'planlock_workers{role="apply"} 1',
      'planlock_unresolved_projects 1',
      'planlock_locks 2',
      'planlock_database_up 1',
    ]),
  );
  expect(text).toMatch(/^planlock_process_resident_memory_bytes [1-9]/m);
  expect(text).not.toMatch(/^(?!planlock_|#|$)|acme/m);
  expect((await scrape({ authorization: 'Bearer wrong' })).status).toBe(401);
});

it('logs a request under its id and its run, without its query or its token', async () => {
  const runId = await newestRun('apply');
  const ask = async (id) => {
    const headers = { 'X-Atlantis-Token': API_SECRET, 'X-Request-Id': id };
    const reply = await fetch(`${server.url}/api/v1/runs/${runId}/log?limit=1234`, { headers });
    return reply.headers.get('x-request-id');
  };
  await fetch(`${server.url}/readyz`);

  expect(await ask('no "id"')).toMatch(/^[\da-f-]{36}$/);
  expect(await ask('from-the-proxy')).toBe('from-the-proxy');

  const line = await eventually(
    () => server.log.split('\n').find((one) => one.includes('from-the-proxy')),
    () => server.log,
  );
  expect(JSON.parse(line)).toMatchObject({ requestId: 'from-the-proxy', runId, status: 200 });
  expect(server.log).toMatch(new RegExp(`"runId":"${runId}".*"outcome":"lost"`));
  expect(server.log).not.toMatch(new RegExp(`limit=|readyz|${API_SECRET}`));
});
