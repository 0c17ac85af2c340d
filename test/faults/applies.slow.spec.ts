import { describe, expect, it } from 'vitest';
import {
  approveAndApply,
  ask,
  botSays,
  replanned,
  statusBecomes,
} from '../support/e2e/conversation.js';
import { Latch } from '../support/e2e/latch.js';
import { audited } from '../support/e2e/tally.js';
import { logs, PATIENT, Scenario, STATE_KINDS } from './scenario-rig.js';

const APPLIED = /\*\*Applied\.\*\*/;
const UNKNOWN = /Outcome unknown/;
const UNDISTURBED = ['apply.start ok', 'apply.finish applied'];

const scenario = new Scenario();

const storyOf = (pull) =>
  audited(scenario.cluster, pull, /^(apply\.(start|finish)|run\.lose|project\.resolve)/);

async function heldApply(state) {
  const applies = await Latch.start();
  const pull = await scenario.approvedPull(applies.inApply(), state);
  await pull.comment('atlantis apply');
  await applies.reached();
  return { pull, applies };
}

async function expectAppliedOnceAndSaved({ pull, applies }) {
  await botSays(pull, APPLIED);
  await statusBecomes(pull, 'atlantis/apply', 'success');
  const next = await replanned(pull, () => pull.comment('atlantis plan'));
  expect(next).toContain('**No changes.**');
  expect(next).not.toContain('**Unresolved.**');
  expect(applies.arrivals).toBe(1);
}

describe.each(STATE_KINDS)('a long apply with %s state', PATIENT, (state) => {
  it('goes on while the servers are stopped, then killed, and ends when none is up', async () => {
    const held = await heldApply(state);
    const { servers } = scenario.cluster;
    const startServers = () => Promise.all(servers.map((server) => server.start()));

    expect(await Promise.all(servers.map((server) => server.stop('SIGTERM')))).toEqual([0, 0]);
    await scenario.outlastLease();
    await startServers();
    await scenario.outlastLease();
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    expect(held.applies.waiting).toBe(1);
    held.applies.release();
    await scenario.outlastLease();
    await startServers();

    await expectAppliedOnceAndSaved(held);
    expect(await storyOf(held.pull)).toEqual(UNDISTURBED);
  });

  it('is finished and reported by a worker that gets SIGTERM', async () => {
    const held = await heldApply(state);
    const worker = scenario.applyWorker;
    const from = worker.log.length;

    const exitCode = worker.stop('SIGTERM');
    await logs(worker, 'Got SIGTERM', from);
    await scenario.outlastLease();
    expect(held.applies.waiting).toBe(1);
    held.applies.release();

    expect(await exitCode).toBe(0);
    await expectAppliedOnceAndSaved(held);
    expect(await storyOf(held.pull)).toEqual(UNDISTURBED);
  });

  it('is never run again after its worker gets SIGKILL', async () => {
    const { pull, applies } = await heldApply(state);

    await scenario.applyWorker.stop('SIGKILL');
    await applies.abandoned();
    applies.release();
    await scenario.applyWorker.start();

    expect(await botSays(pull, UNKNOWN)).toContain('The lock stays');
    expect(await ask(pull, 'atlantis apply')).toContain('The plan is spent');
    await replanned(pull, () => pull.comment('atlantis plan'));
    expect(await approveAndApply(pull)).toContain('**Unresolved.**');
    expect(applies.arrivals).toBe(1);

    // As `force-unlock` would. Planlock frees only the locks of managed state.
    scenario.backend.locks.clear();
    await replanned(pull, () => pull.comment('atlantis resolve'));
    expect(await approveAndApply(pull)).toMatch(APPLIED);
    expect(applies.arrivals).toBe(2);
    expect(await storyOf(pull)).toEqual([
      'apply.start ok',
      'run.lose unknown',
      'project.resolve ok',
      ...UNDISTURBED,
    ]);
  });

  it('is settled by a late result from a worker that could reach no server', async () => {
    const held = await heldApply(state);

    scenario.network.fail({ path: /./, status: 'reset', times: Infinity });
    await botSays(held.pull, UNKNOWN);
    held.applies.release();
    await scenario.outlastLease();
    // Managed state has to wait for a server, like the result.
    expect(scenario.backend.states.has(held.pull.repo.name)).toBe(state === 'remote');
    scenario.network.clear();

    await expectAppliedOnceAndSaved(held);
    expect(await storyOf(held.pull)).toEqual([
      'apply.start ok',
      'run.lose unknown',
      'apply.finish applied',
    ]);
  });
});

it('does not begin an apply on a worker paused between claim and start', PATIENT, async () => {
  const applies = await Latch.counter();
  const pull = await scenario.approvedPull(applies.inApply());
  // By then it has the plan, its key and the credentials.
  const lastQuestion = scenario.network.stall({ path: /\/begin$/ });
  await pull.comment('atlantis apply');
  await lastQuestion.reached;

  scenario.applyWorker.signal('SIGSTOP');
  await botSays(pull, UNKNOWN);
  lastQuestion.release();
  scenario.applyWorker.signal('SIGCONT');

  await botSays(pull, /before the engine started/);
  expect(applies.arrivals).toBe(0);
  await replanned(pull, () => pull.comment('atlantis plan'));
  expect(await approveAndApply(pull)).toMatch(APPLIED);
  expect(applies.arrivals).toBe(1);
});
