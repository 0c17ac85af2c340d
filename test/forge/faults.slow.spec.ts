import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import type { CallMatch, Fault } from '../support/forge/fault-proxy.js';
import { startGiteaRig, startGithubRig, startGitlabRig } from '../support/forge/index.js';
import { timeOutCalls } from '../support/forge/time-outs.js';
import { projectFiles, ScriptedRuns } from '../support/scripted-runs.js';

const STEP_MS = 10_000;
const MOST_STEPS = 100;
const PAGE_SIZE = 2;

const RESULTS = [/## Plan for/, /planned successfully/, /## Applied/, /applied successfully/];
const WRITES = RESULTS.map((body) => ({ method: 'POST', body }));

const FAULTS: [string, Fault | 'time-out'][] = [
  ['a 403 that only says "rate limit"', { status: 403, message: 'Over the rate limit' }],
  ['a 429', { status: 429, retryAfterSeconds: 30 }],
  ['a 502 after the forge has acted', { status: 502, afterEffect: true }],
  ['an empty reply after the forge has acted', { status: 200, empty: true, afterEffect: true }],
  ['a time-out, after which the forge still acts', 'time-out'],
];

afterEach(() => vi.restoreAllMocks());

describe.each([
  ['Gitea', startGiteaRig],
  ['GitHub', startGithubRig],
  ['GitLab', startGitlabRig],
])('%s', (_name, startRig) => {
  let rig;

  beforeAll(async () => {
    rig = await startRig({ pageSize: PAGE_SIZE });
  });
  afterAll(() => rig?.stop());

  async function start() {
    const repo = await rig.createRepo();
    const runs = await ScriptedRuns.start(rig, repo);
    return { repo, runs, open: () => repo.openPull({ files: projectFiles(1) }) };
  }

  it.each(FAULTS)('gives each result once through %s', async (_fault, fault) => {
    const { runs, open } = await start();
    const timeOuts = timeOutCalls(rig.api);
    const fail = (match: CallMatch) =>
      fault === 'time-out' ? timeOuts.add(match) : rig.api.fail({ ...fault, ...match });
    const faults = [{ method: 'GET' }, ...WRITES].map(fail);
    const pull = await open();
    // The bot's own comments, which a retry has to find, are then on later pages.
    for (let count = 0; count < PAGE_SIZE; count++) await pull.comment('Looks fine');
    async function workUntilGreen(phase) {
      for (let step = 0; step < MOST_STEPS; step++) {
        await runs.work(phase);
        await runs.pass(STEP_MS);
        await timeOuts.carryOut();
        await runs.server.keepHouse();
        if (
          (await runs.isIdle()) &&
          (await pull.statuses())[`atlantis/${phase}`]?.state === 'success'
        )
          return;
      }
      expect.unreachable(`The ${phase} did not end.`);
    }

    await workUntilGreen('plan');
    await pull.approve();
    await pull.comment('atlantis apply');
    await runs.pass();
    // The gate's first read at the claim.
    faults.push(fail({ method: 'GET' }));
    await workUntilGreen('apply');

    expect(await pull.botComments()).toEqual([
      expect.stringMatching(/^## Plan for/),
      expect.stringMatching(/^## Applied 1 of 1/),
    ]);
    expect(Object.values<any>(await pull.statuses()).map(({ state }) => state)).toEqual(
      Array(4).fill('success'),
    );
    expect(runs.specs.map(({ phase }) => phase)).toEqual(['plan', 'apply']);
    expect(faults.map(({ hits }) => hits)).toEqual(Array(6).fill(1));
    expect(runs.server.errors).toEqual([]);
  });

  it('asks nothing for any pull while it has to wait, even after a restart', async () => {
    const { repo, runs, open } = await start();
    rig.api.fail({ status: 429, retryAfterSeconds: 120 });
    const first = await open();
    await runs.pass();

    const second = await repo.openPull({ files: { 'other/main.tf': '' } });
    await runs.pass(60_000);
    await runs.server.stop();
    await runs.server.start();
    await runs.server.poll();
    await runs.pass(59_000);
    expect(rig.api.calls).toHaveLength(1);

    await runs.pass(1000);
    await runs.work('plan');
    for (const pull of [first, second])
      expect(await pull.botComments()).toEqual([expect.stringMatching(/^## Plan for/)]);
  });

  it('says once that git is refused, and plans when it no longer is', async () => {
    const { runs, open } = await start();
    const refusal = { path: /\.git\/info\/refs/, status: 403, times: Infinity };
    const refusals = rig.api.fail(refusal);
    const pull = await open();

    for (let step = 0; step < 8; step++) await runs.pass(60_000);
    expect(refusals.hits).toBeGreaterThan(8);
    refusal.times = 0;
    await runs.pass(60_000);
    await runs.work('plan');

    expect(await pull.botComments()).toEqual([
      expect.stringMatching(/^### Cannot fetch this pull[^]*access was refused/),
      expect.stringMatching(/^## Plan for/),
    ]);
  });
});
