// Webhooks under load, memory, and growth with the number of projects. It reads /proc, so needs Linux.
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { ask, planned } from '../support/e2e/conversation.js';
import { applied } from '../support/e2e/gate.js';
import { PlanlockProcess, type ServerOptions } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { projectFiles, ScriptedRuns } from '../support/scripted-runs.js';
import { timed } from './measure.js';

const MB = 1_000_000;
const IDLE_MS = 40_000;

async function start(options: ServerOptions = {}) {
  const rig = await startGithubRig();
  const server = new PlanlockProcess(rig, options);
  onTestFinished(async () => {
    await server.destroy();
    await rig.stop();
  });
  return { rig, server: await server.start() };
}

function megabytes({ pid }, field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Math.round((Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)![1]) * 1024) / MB);
}

async function peakDuring(server, work: () => Promise<unknown>) {
  const before = megabytes(server);
  writeFileSync(`/proc/${server.pid}/clear_refs`, '5');
  await work();
  return { 'before, MB': before, 'peak, MB': megabytes(server, 'VmHWM') };
}

function percentilesOf(answers) {
  const times = answers.map(({ ms }) => ms).toSorted((a, b) => a - b);
  const at = (share: number) => Math.round(times[Math.ceil(times.length * share) - 1]);
  return { 'p50, ms': at(0.5), 'p99, ms': at(0.99), 'most, ms': at(1) };
}

it('webhooks', async () => {
  const [perSecond, seconds] = [100, 20];
  const { rig, server } = await start();
  const repo = await rig.createRepo();
  for (let index = 0; index < 10; index++) {
    await planned(await repo.openPull({ files: { [`p${index}/main.tf`]: valueProject('a') } }));
  }
  const samples = repo.deliveries().filter(({ event }) => event === 'pull_request');
  const database = new Sqlite(join(server.dataDir, 'planlock.db'), { readonly: true });
  const stored = () => database.prepare('SELECT COUNT(*) FROM inbox').pluck().get() as number;
  const before = stored();

  const url = `${server.url}/events`;
  const workerData = { url, secret: rig.settings.webhookSecret, samples, perSecond, seconds };
  const sender = new Worker(new URL('send-webhooks.js', import.meta.url), { workerData });
  const [answers] = await once(sender, 'message');

  console.table({
    all: percentilesOf(answers),
    'after the first two seconds': percentilesOf(answers.slice(2 * perSecond)),
  });
  expect(answers.filter(({ status }) => status !== 200)).toEqual([]);
  expect(stored() - before).toBe(answers.length);
  database.close();
});

it('memory when idle, and over 1,000 runs', async () => {
  const { rig, server } = await start();
  await sleep(IDLE_MS);
  const held = () => ({
    'resident, MB': megabytes(server),
    'open files': readdirSync(`/proc/${server.pid}/fd`).length,
  });
  const readings = { idle: held() };
  const files = Object.fromEntries(
    Array.from({ length: 20 }, (_, index) => [`p${index}/main.tf`, valueProject('a')]),
  );
  const pull = await (await rig.createRepo()).openPull({ files });
  await planned(pull);
  for (let runs = 40; runs <= 1000; runs += 20) {
    expect(await ask(pull, 'atlantis plan')).toContain('Plan for 20 projects');
    if (runs % 200 === 0) readings[`after ${runs} runs`] = held();
  }
  await sleep(IDLE_MS);
  console.table({ ...readings, 'idle again': held() });
});

it('memory with a bundle and a log of 100 MB', async () => {
  const workflowWith = (run: string) => ({ plan: { steps: ['init', { run }, 'plan'] } });
  const workflows = {
    bundle: workflowWith(`head -c ${100 * MB} /dev/urandom > archive.bin`),
    log: workflowWith(`yes ${'x'.repeat(99)} | head -c ${100 * MB}`),
  };
  const entry = { managed_state: true, apply_requirements: [], allowed_overrides: ['workflow'] };
  const repos = JSON.stringify({ repos: [{ id: '/.*/', ...entry }], workflows });
  const { rig, server } = await start({ repos });
  const projects = ['warm', 'bundle', 'log'].map((dir) => ({
    dir,
    workflow: dir === 'warm' ? undefined : dir,
  }));
  const repo = await rig.createRepo({ 'atlantis.yaml': JSON.stringify({ version: 3, projects }) });
  const readings = {};
  for (const { dir } of projects) {
    const pull = await repo.openPull({ files: { [`${dir}/main.tf`]: valueProject('a') } });
    readings[dir] = await peakDuring(server, async () => {
      expect(await planned(pull)).toContain('1 to add');
      await applied(pull);
    });
  }
  console.table(readings);
});

it('growth from 200 to 2,000 projects', async () => {
  const rig = await startGithubRig();
  onTestFinished(() => rig.stop());
  const readings = {};
  for (const count of [20, 200, 2000]) {
    const repo = await rig.createRepo();
    const runs = await ScriptedRuns.start(rig, repo);
    rig.webhooks.hold();
    const pull = await repo.openPull({ files: projectFiles(count) });
    const { plan, apply } = runs.server.queue.offered;
    const discovery = await timed(async () => {
      await rig.webhooks.release();
      while (plan.size < count) await sleep(2);
    });
    const results = await timed(() => runs.work('plan'));
    await pull.approve();
    await runs.pass();
    const gate = await timed(async () => {
      await pull.comment('atlantis apply');
      while (apply.size === 0) await sleep(2);
    });
    await runs.pass();
    const claim = await timed(() => runs.server.gateway.claim([...apply][0], 'apply'));
    expect(runs.specs).toHaveLength(count);
    readings[count] = {
      'discovery, ms': Math.round(discovery),
      'all claims and results, ms': Math.round(results),
      'gate for all, ms': Math.round(gate),
      'one claim, ms': Math.round(claim),
    };
  }
  console.table(readings);
});
