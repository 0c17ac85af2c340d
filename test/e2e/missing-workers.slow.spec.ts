import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { PROTOCOL_VERSION, RUNS_PATH } from '#core/worker-protocol';
import { Cluster, WORKER_TOKENS } from '../support/cluster/cluster.js';
import { ask, botSays, planned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { APPLY_COMMENT } from '../support/e2e/gate.js';
import { Latch } from '../support/e2e/latch.js';
import { API_SECRET, MANAGED_STATE } from '../support/e2e/planlock-setup.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { tools } from '../support/tools.js';

const repos = `${MANAGED_STATE}    apply_requirements: []\n`;

let rig;

beforeAll(async () => {
  rig = await startGithubRig();
});

afterAll(() => rig?.stop());

async function startCluster(options) {
  const cluster = new Cluster(rig, { repos, servers: 1, workers: 0, ...options });
  onTestFinished(() => cluster.destroy());
  return cluster.start();
}

async function openPull(main) {
  return (await rig.createRepo()).openPull({ files: { 'app/main.tf': main } });
}

it('says that no apply worker runs, and keeps the apply from one that hangs up on its claim', async () => {
  const cluster = await startCluster();
  await cluster.addWorker('plan');
  const pull = await openPull(valueProject('one'));
  await planned(pull);

  expect(await ask(pull, 'atlantis apply')).toContain('No apply worker is running');

  const headers = { 'X-Atlantis-Token': API_SECRET };
  const runs = await (await fetch(`${cluster.url}/api/v1/runs?phase=apply`, { headers })).json();
  const gateReading = rig.api.stall({ method: 'GET', path: /\/collaborators\// });
  const hangUp = new AbortController();
  const claim = fetch(`${cluster.servers[0].url}/${RUNS_PATH}/${runs.items[0].id}/claim`, {
    method: 'POST',
    headers: { authorization: `Bearer ${WORKER_TOKENS.apply}` },
    signal: hangUp.signal,
    body: JSON.stringify({
      protocol: PROTOCOL_VERSION,
      id: randomUUID(),
      role: 'apply',
      hostname: 'test',
      version: '0.0.0',
      engines: [],
      poolSize: 1,
      sandbox: 'bubblewrap',
      passEnv: [],
    }),
  });
  await Promise.race([gateReading.reached, claim]);
  hangUp.abort();
  await expect(claim).rejects.toThrow('aborted');
  gateReading.release();
  await cluster.addWorker('apply');

  expect(await botSays(pull, APPLY_COMMENT)).toMatch(/^## Applied 1 of 1/);
});

it('has another server take the plan that a stopping leader gives back, without Redis', async () => {
  const flags = {
    'redis-url': null,
    'embedded-workers': null,
    'plan-worker-token': null,
    'apply-worker-token': null,
    'provider-mirror': tools.providerMirror,
  };
  const cluster = await startCluster({ flags });
  const [leader] = cluster.servers;
  const [inApply, inPlan] = await Promise.all([Latch.start(), Latch.start()]);
  const applying = await openPull(inApply.inApply());
  await planned(applying);
  await applying.comment('atlantis apply');
  await inApply.reached();
  const planning = await openPull(valueProject('one', inPlan.inPlan()));
  await inPlan.reached();
  await cluster.addServer();

  const stopped = leader.stop();
  await eventually(
    () => leader.log.includes('Got SIGTERM'),
    () => leader.log,
  );
  inPlan.release();

  expect(await planned(planning)).toContain('1 to add');
  expect(inPlan.arrivals).toBe(2);
  inApply.release();
  expect(await stopped).toBe(0);
});

it('starts nothing with a Redis password that is wrong or missing, but waits for a Redis that is down', async () => {
  const cluster = await startCluster();
  const { redis } = cluster.backing;
  const { host } = new URL(redis.url);
  const refusal = /refuses the password, or wants one\. Correct --redis-url/;

  await expect(cluster.addWorker('plan', { 'redis-url': `redis://${host}` })).rejects.toThrow(
    refusal,
  );
  cluster.options.flags = { 'redis-url': `redis://:hunter2@${host}` };
  await expect(cluster.addServer()).rejects.toThrow(refusal);
  expect(cluster.log).not.toContain('hunter2');

  await redis.crash();
  expect((await cluster.addWorker('plan')).log).toContain('Redis is unavailable');
});
