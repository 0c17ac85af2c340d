import { PassThrough, Readable } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { LeaseLostError } from '#core/run-gateway';
import { PROTOCOL_VERSION } from '#core/worker-protocol';
import { HttpGateway } from '#worker/remote/http-gateway';
import { ServerClient } from '#worker/remote/server-client';
import { WORKER_TOKENS } from '../support/cluster/cluster.js';
import { approveAndApply, botSays, planned, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { audited } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { FaultProxy } from '../support/forge/fault-proxy.js';
import { query } from '../support/services/postgres.js';
import { logs, PATIENT, Scenario } from './scenario-rig.js';

const PLAN_STORY = /^(run\.lose|plan\.finish)/;

const scenario = new Scenario();

const rows = (sql) => query(scenario.cluster.storageFlags['database-url'], sql);

it('polls the forge from one server, and from the other once that dies', PATIENT, async () => {
  const { rig, cluster } = scenario;
  const [leader, follower] = cluster.servers;
  const { flags } = follower.launch;
  const wayOfFollower = await FaultProxy.start(rig.api.url);
  onTestFinished(async () => {
    await follower.stop();
    follower.launch.flags = flags;
    await wayOfFollower.close();
  });
  follower.launch.flags = { ...flags, 'gh-hostname': wayOfFollower.url };
  await follower.stop();
  await follower.start();
  const { repo } = await scenario.approvedPull(valueProject('one'));
  const polls = ({ calls }) => calls.filter(({ path }) => path.includes('/pulls?')).length;

  await eventually(
    () => polls(rig.api) >= 5,
    () => 'The leader does not poll.',
  );
  expect(polls(wayOfFollower)).toBe(0);

  rig.webhooks.drop();
  await leader.stop('SIGKILL');
  const unannounced = await repo.openPull({ files: { 'other/main.tf': valueProject('two') } });
  expect(await planned(unannounced)).toContain('1 to add');
  expect(polls(wayOfFollower)).toBeGreaterThan(0);
});

it('plans elsewhere what a paused worker had, which then drops it', PATIENT, async () => {
  const { cluster, planWorker: paused } = scenario;
  const plans = await Latch.start();
  const pull = await scenario.openPull(valueProject('one', plans.inPlan()));
  await plans.reached();
  const from = paused.log.length;

  paused.signal('SIGSTOP');
  plans.release();
  const other = await cluster.addWorker('plan');
  await planned(pull);
  await other.destroy();
  cluster.workers.plan.pop();
  paused.signal('SIGCONT');
  await logs(paused, '"msg":"Run ', from);

  expect(await approveAndApply(pull)).toContain('**Applied.**');
  expect(plans.arrivals).toBe(2);
  expect(await audited(cluster, pull, PLAN_STORY)).toEqual([
    'run.lose retried',
    'plan.finish changes',
  ]);
});

it("refuses a plan worker's bundle and result once its lease has run out", PATIENT, async () => {
  const { cluster, planWorker } = scenario;
  await planWorker.stop();
  const pull = await scenario.openPull(valueProject('one'));
  const { id } = await eventually(
    async () => (await rows("SELECT id FROM runs WHERE status = 'queued'"))[0],
    () => 'No plan was queued.',
  );
  // A real worker that wakes up may hear of its loss before it sends anything, so the test sends.
  const [{ engines }] = await rows("SELECT engines FROM nodes WHERE role = 'plan'");
  const silent = new HttpGateway(new ServerClient(cluster.url, WORKER_TOKENS.plan), {
    protocol: PROTOCOL_VERSION,
    id: crypto.randomUUID(),
    role: 'plan',
    hostname: 'test',
    version: '0.0.0',
    engines: JSON.parse(engines),
    poolSize: 1,
    sandbox: 'bubblewrap',
    passEnv: [],
  });
  const { lease } = await silent.claim(id);
  const bundle = new PassThrough();
  const upload = silent.writeBundle(lease, bundle).catch((error) => error);
  bundle.write('Begun in time, ');

  await planWorker.start();
  await planned(pull);
  bundle.end('and ended too late.');

  expect(await upload).toBeInstanceOf(LeaseLostError);
  await expect(silent.writeBundle(lease, Readable.from(['x']))).rejects.toThrow(LeaseLostError);
  const result = { outcome: 'failed', output: 'Too late.' };
  await silent.finish(lease, { phase: 'plan', result, log: '', shownLog: '' });
  expect(await approveAndApply(pull)).toContain('**Applied.**');
  expect(await audited(cluster, pull, PLAN_STORY)).toEqual([
    'run.lose retried',
    'plan.finish changes',
  ]);
});

it('loses no run or command to a PostgreSQL outage longer than the lease', PATIENT, async () => {
  const { cluster, rig } = scenario;
  const [plans, applies] = [await Latch.start(), await Latch.start()];
  const waiting = await scenario.approvedPull(valueProject('one'));
  const applying = await scenario.approvedPull(applies.inApply());
  await applying.comment('atlantis apply');
  const planning = await scenario.openPull(valueProject('one', plans.inPlan()));
  await Promise.all([plans.reached(), applies.reached()]);

  await cluster.backing.postgres.crash();
  await waiting.comment('atlantis apply');
  await rig.webhooks.settled();
  expect(waiting.repo.deliveries().at(-1).status).toBe(503);
  await scenario.outlastLease();
  await cluster.backing.postgres.start();
  await scenario.outlastLease();
  plans.release();
  applies.release();

  await planned(planning);
  for (const pull of [applying, waiting]) await botSays(pull, /\*\*Applied\.\*\*/);
  expect([plans.arrivals, applies.arrivals]).toEqual([1, 1]);
  for (const pull of [planning, applying, waiting])
    expect(await audited(cluster, pull, /^run\.lose/)).toEqual([]);
});

it('does not let a pull with 30 projects hold up a pull with one', PATIENT, async () => {
  const [large, small] = [await Latch.start(), await Latch.start()];
  const repo = await scenario.rig.createRepo();
  const projects = Array.from({ length: 30 }, (_, n) => [`p${n}/main.tf`, large.inPlan()]);
  await repo.openPull({ files: Object.fromEntries(projects) });
  await large.reached();
  const pull = await repo.openPull({ files: { 'app/main.tf': small.inPlan() } });
  await statusBecomes(pull, 'atlantis/plan', 'pending', /in progress/);

  large.release();
  await small.reached();

  // The only worker plans one at a time: the one that was running, and a turn for each pull.
  expect(large.arrivals).toBeLessThanOrEqual(3);
  large.hold();
  small.release();
  await planned(pull);
});
