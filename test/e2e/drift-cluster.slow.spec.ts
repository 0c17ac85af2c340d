import { expect, it, onTestFinished } from 'vitest';
import { ScaledPlanlock } from '../support/cluster/scaled-planlock.js';
import { ApiClient } from '../support/console/api-client.js';
import { eventually } from '../support/e2e/eventually.js';
import { API_SECRET } from '../support/e2e/planlock-setup.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';

const PERIOD_MS = 30_000;

it('runs a schedule once on two servers, on a remote worker and with plan credentials', async () => {
  const [rig, backend] = await Promise.all([startGithubRig(), StateBackend.start()]);
  const repo = await rig.createRepo();
  await repo.push('main', { 'app/main.tf': valueProject('one', backend.block('app')) });
  const login = ({ username, password }) => ({
    env: { TF_HTTP_USERNAME: username, TF_HTTP_PASSWORD: password },
  });
  const credentials = { plan: login(backend.reader), apply: login(backend.writer) };
  const rules = [{ dir: '**', credentials, drift: { schedule: '*/30 * * * * *' } }];
  const cluster = new ScaledPlanlock(rig, {
    repos: JSON.stringify({ repos: [{ id: '/.*/', rules }] }),
    flags: { 'repo-allowlist': `127.0.0.1/${repo.name}` },
  });
  onTestFinished(async () => {
    await cluster.destroy();
    await Promise.all([rig.stop(), backend.close()]);
  });
  await cluster.start();
  const api = new ApiClient(cluster.url, { 'x-atlantis-token': API_SECRET });
  const until = (probe) => eventually(probe, () => cluster.log.slice(-3000));

  const { id } = await until(async () => (await api.get('drift/projects')).body.items[0]);
  // By the second time, any repeat of the first would have been asked for.
  const checks = await until(async () => {
    const { items } = (await api.get(`drift/projects/${id}/checks`)).body;
    return items.length > 1 && items;
  });

  const periods = checks.map(({ createdAt }) => Math.floor(Date.parse(createdAt) / PERIOD_MS));
  expect(new Set(periods).size).toBe(checks.length);
  const first = checks.at(-1);
  expect(first).toMatchObject({ status: 'differs', requestedBy: null, counts: { unapplied: 1 } });
  const events = await cluster.auditEvents();
  expect(events.filter(({ details }) => details?.check === first.id)).toMatchObject([
    { action: 'drift.check', outcome: 'differs', subject: { run: first.runId } },
  ]);
  expect([...new Set(backend.requests.map(({ user, method }) => `${user} ${method}`))]).toEqual([
    `${backend.reader.username} GET`,
  ]);
}, 300_000);
