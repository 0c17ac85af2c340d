import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { startBacking } from '../support/cluster/backing.js';
import { WORKER_TOKENS } from '../support/cluster/cluster.js';
import { argsOf, NodeProcess } from '../support/cluster/node-process.js';
import { ask, botSays, planned, replanned, statusBecomes } from '../support/e2e/conversation.js';
import { applied, refusal } from '../support/e2e/gate.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess, runPlanlock } from '../support/e2e/planlock-process.js';
import { headlines } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';
import { tools } from '../support/tools.js';

const LONG = { timeout: 600_000 };
const SUCCESS = { code: 0, stderr: '' };

let rig;

beforeAll(async () => {
  rig = await startGithubRig();
});

afterAll(() => rig?.stop());

function newServer(options = {}) {
  const server = new PlanlockProcess(rig, options);
  onTestFinished(() => server.destroy());
  return server;
}

async function approvedPull(repo, files) {
  const pull = await repo.openPull({ files });
  await planned(pull);
  await pull.approve('bob');
  await headlines(pull);
  return pull;
}

/** Takes a backup of the running server. The result restores it for a new one. */
async function backUp(server) {
  const file = join(scratchDir(), 'backup.tar.gz');
  const key = join(server.dataDir, 'encryption.key');
  const backup = await server.cli('backup', file);
  expect(backup).toMatchObject({ ...SUCCESS, stdout: expect.stringContaining(key) });
  return async () => {
    await server.stop();
    const next = newServer();
    cpSync(key, join(next.dataDir, 'encryption.key'));
    expect(await next.cli('restore', file)).toMatchObject({
      ...SUCCESS,
      stdout: expect.stringContaining('Managed state may be older than reality'),
    });
    return next.start();
  };
}

it('acts on no plan, approval or comment from before a restore', LONG, async () => {
  const applies = await Latch.counter();
  const lost = await newServer().start();
  const pull = await approvedPull(await rig.createRepo(), { 'app/main.tf': applies.inApply() });
  const restore = await backUp(lost);
  await pull.approve('carol');
  await applied(pull);
  await ask(pull, 'atlantis plan');

  const server = await restore();

  await botSays(pull, /restored from a backup/);
  await statusBecomes(pull, 'atlantis/plan', 'pending');
  await headlines(pull);
  const actions = (await server.auditEvents()).map(({ action }) => action);
  expect(actions.slice(actions.indexOf('store.restore'))).not.toContain('command');
  expect(await refusal(pull)).toEqual([
    expect.stringContaining('has frozen all applies'),
    expect.stringContaining('discarded'),
  ]);

  await server.stop();
  expect(await server.cli('unfreeze')).toMatchObject(SUCCESS);
  await server.start();
  // The state is the backup's, so this plan equals the one that was approved and applied.
  await replanned(pull, () => pull.comment('atlantis plan'));
  expect(await refusal(pull)).toEqual([expect.stringContaining('Not approved')]);
  expect(applies.arrivals).toBe(1);
  await pull.approve('bob');
  await applied(pull);
});

it("leaves a backup's running apply unresolved, and never runs its queued one", LONG, async () => {
  const [first, second] = [await Latch.start(), await Latch.counter()];
  const lost = await newServer().start();
  const files = { 'a/main.tf': first.inApply(), 'b/main.tf': second.inApply() };
  const pull = await approvedPull(await rig.createRepo(), files);
  await pull.comment('atlantis apply');
  await first.reached();
  const restore = await backUp(lost);
  first.release();
  await botSays(pull, /^## Applied 2 of 2/);
  const since = (await pull.botComments()).length;

  const server = await restore();

  expect(await botSays(pull, /^## Appl/, since)).toContain('atlantis resolve');
  const events = await server.auditEvents();
  expect(
    events
      .slice(events.findIndex(({ action }) => action === 'store.restore'))
      .filter(({ action }) => /^(run|apply)\./.test(action))
      .map(({ action, outcome, subject }) => `${subject.dir} ${action} ${outcome}`),
  ).toEqual(['a run.lose unknown', 'b apply.start refused']);
  expect([first.arrivals, second.arrivals]).toEqual([1, 1]);
});

it('applies on a cluster the plan that was approved before the move', LONG, async () => {
  const { postgres, redis, s3, stop } = await startBacking();
  onTestFinished(stop);
  const old = await newServer().start();
  const repo = await rig.createRepo();
  const first = await approvedPull(repo, { 'app/main.tf': valueProject('one') });
  await applied(first);
  await first.merge();
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('two') } });
  await planned(pull);
  await pull.approve('bob');
  // The planned commit is then a merge that only the old mirror holds.
  await repo.push('main', { 'README.md': 'Moved on.\n' });
  await replanned(pull, () => pull.comment('atlantis plan'));
  await old.stop();
  const storage = {
    'database-url': await postgres.newDatabase(),
    'artifact-store': `s3://${await s3.newBucket()}/planlock`,
    'artifact-endpoint': s3.endpoint,
    'encryption-key-file': join(old.dataDir, 'encryption.key'),
  };

  const move = await runPlanlock(['move', '--data-dir', old.dataDir, ...argsOf(storage)], s3.env);

  expect(move).toMatchObject({ code: 0, stdout: expect.stringContaining('audit log is valid') });
  await expect(old.start()).rejects.toThrow(/has moved to[^]*To go back/);
  const flags = {
    ...storage,
    'redis-url': redis.url,
    'embedded-workers': 'false',
    'plan-worker-token': WORKER_TOKENS.plan,
    'apply-worker-token': WORKER_TOKENS.apply,
  };
  const [server] = await Promise.all([1, 2].map(() => newServer({ flags, env: s3.env }).start()));
  await Promise.all(
    Object.entries(WORKER_TOKENS).map(([role, token]) => {
      const worker = new NodeProcess('worker', scratchDir(), {
        flags: {
          role,
          'server-url': server.url,
          'worker-token': token,
          'redis-url': redis.url,
          'provider-mirror': tools.providerMirror,
          'health-port': '0',
        },
        env: {},
      });
      onTestFinished(() => worker.destroy());
      return worker.start();
    }),
  );
  expect(await applied(pull)).toContain('0 added, 1 changed');
  const actions = (await server.auditEvents()).map(({ action }) => action);
  const since = actions.slice(actions.indexOf('store.move'));
  expect(since.filter((action) => /^(plan\.request|approval|lock)/.test(action))).toEqual([]);
});
