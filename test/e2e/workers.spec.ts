import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { LeaseLostError } from '#core/run-gateway';
import { PROTOCOL_VERSION } from '#core/worker-protocol';
import { openBullQueue } from '#queue/bull-queue';
import { HttpGateway } from '#worker/remote/http-gateway';
import { ServerClient } from '#worker/remote/server-client';
import { Cluster, WORKER_TOKENS } from '../support/cluster/cluster.js';
import { botSays, planned, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { API_SECRET } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';

const REPOS = `
repos:
  - id: /.*/
    managed_state: true
    rules:
      - dir: '**'
        credentials:
          apply:
            env: { WRITE_KEY: { from_env: ONLY_ON_APPLY_WORKERS } }`;

const NEEDS_WRITE_KEY = `
resource "terraform_data" "guarded" {
  provisioner "local-exec" {
    command = "test $(printf %s $WRITE_KEY | wc -c) = 19"
  }
}`;

let rig;
let cluster;

beforeAll(async () => {
  rig = await startGithubRig();
  cluster = new Cluster(rig, {
    workers: 0,
    repos: REPOS,
    workerEnv: { apply: { ONLY_ON_APPLY_WORKERS: 'the-key-that-writes' } },
  });
  await cluster.start();
});

afterAll(async () => {
  await cluster?.destroy();
  await rig?.stop();
});

async function read(path) {
  const headers = { 'X-Atlantis-Token': API_SECRET };
  return (await fetch(`${cluster.url}/api/v1/${path}`, { headers })).json();
}

function queuedRun(phase) {
  return eventually(
    async () =>
      (await read('runs')).items.find((run) => run.phase === phase && run.status === 'queued'),
    () => `No ${phase} run was queued.\n${cluster.log}`,
  );
}

/** What someone who has taken over a worker could send. */
function gatewayWith(token, facts = {}) {
  return new HttpGateway(new ServerClient(cluster.url, token), {
    protocol: PROTOCOL_VERSION,
    id: randomUUID(),
    role: 'plan',
    hostname: 'test',
    version: '0.0.0',
    engines: [],
    poolSize: 1,
    sandbox: 'bubblewrap',
    passEnv: [],
    ...facts,
  });
}

describe('one change, through servers and workers that come and go', { sequential: true }, () => {
  let repo;
  let pull;
  let applyRun;

  it('is planned once the first plan worker has checked in', async () => {
    repo = await rig.createRepo({ 'app/README.md': 'The app.\n' });
    pull = await repo.openPull({ files: { 'app/main.tf': NEEDS_WRITE_KEY } });

    await cluster.addWorker('plan');

    expect(await planned(pull)).toContain('**Plan: 1 to add, 0 to change, 0 to destroy.**');
  });

  it("cannot be applied with a plan worker's token", async () => {
    await pull.approve('bob');
    await pull.comment('atlantis apply');
    applyRun = await queuedRun('apply');
    const asPlanner = gatewayWith(WORKER_TOKENS.plan);

    expect(await asPlanner.claim(applyRun.id)).toBeNull();
    await expect(
      gatewayWith(WORKER_TOKENS.plan, { role: 'apply' }).claim(applyRun.id),
    ).rejects.toThrow('is for plan workers');
    await expect(gatewayWith('a-guess', { role: 'apply' }).claim(applyRun.id)).rejects.toThrow(
      'does not know this --worker-token',
    );
    await expect(asPlanner.readBundle({ runId: applyRun.id, token: '' })).rejects.toThrow(
      'not a plan run',
    );
    expect((await read(`runs/${applyRun.id}`)).status).toBe('queued');
  });

  it('is applied by others, who also serve its log, after all that planned it are destroyed', async () => {
    const planRun = (await read('runs')).items.find(({ phase }) => phase === 'plan');
    await statusBecomes(pull, 'atlantis/plan', 'success');
    await cluster.workers.plan[0].stop();
    await Promise.all(cluster.servers.map((server) => server.stop()));
    await Promise.all(cluster.nodes.map((node) => node.destroy()));

    await Promise.all([cluster.addServer(), cluster.addWorker('apply')]);

    expect(await botSays(pull, /Appl(?:y|ied)\b.*terraform_data/s)).toContain(
      '**Applied.** It created `terraform_data.guarded`.',
    );
    expect((await read(`runs/${planRun.id}/log`)).lines.join('\n')).toContain('1 to add');
    expect(cluster.log).not.toContain('the-key-that-writes');
  });

  it('is not applied again for a forged or a repeated message', async () => {
    const queue = await openBullQueue(cluster.backing.redis.url, pino({ enabled: false }));
    onTestFinished(() => queue.close());
    const planRun = (await read('runs')).items.find(({ phase }) => phase === 'plan');

    for (const id of [applyRun.id, planRun.id, randomUUID()]) await queue.add('apply', id);
    await eventually(
      async () => (await cluster.backing.redis.command('KEYS', '*apply:*-*-*-*')).length === 0,
      () => 'The messages were not taken.',
    );

    const starts = (await cluster.auditEvents(repo.id)).filter(
      ({ action }) => action === 'apply.start',
    );
    expect(starts).toHaveLength(1);
    expect((await read('runs')).items.map(({ status }) => status)).toEqual([
      'finished',
      'finished',
    ]);
  });
});

it("lets a plan's lease read only its own run, and write no state", async () => {
  const repo = await rig.createRepo({ 'README.md': 'Two projects.\n' });
  await repo.openPull({
    files: { 'a/main.tf': valueProject('a'), 'b/main.tf': valueProject('b') },
  });
  const gateway = gatewayWith(WORKER_TOKENS.plan);
  const spec = await gateway.claim((await queuedRun('plan')).id);
  const other = await gateway.claim((await queuedRun('plan')).id);
  const crossed = { runId: other.lease.runId, token: spec.lease.token };
  const writeState = (password) =>
    fetch(spec.managedState.address, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa(`planlock:${password}`)}` },
      body: JSON.stringify({ serial: 1, lineage: 'forged' }),
    });

  expect((await buffer(await gateway.readSource(spec.lease))).toString('latin1', 0, 4)).toBe(
    'PACK',
  );
  expect(spec.credentials).toEqual({ env: {} });
  await expect(gateway.readSource(crossed)).rejects.toThrow(LeaseLostError);
  await expect(gateway.writeBundle(crossed, Readable.from(['x']))).rejects.toThrow(LeaseLostError);
  await expect(gateway.readBundle(spec.lease)).rejects.toThrow(LeaseLostError);
  await expect(gateway.writeRescuedState(spec.lease, Readable.from(['x']))).rejects.toThrow(
    LeaseLostError,
  );
  expect((await writeState(spec.managedState.password)).status).toBe(403);
  expect((await writeState(WORKER_TOKENS.plan)).status).toBe(401);
});

it('refuses to start a worker that is less confined than plans say', async () => {
  await expect(cluster.addWorker('plan', { sandbox: 'none' })).rejects.toThrow(
    'Give the servers that flag too',
  );
});
