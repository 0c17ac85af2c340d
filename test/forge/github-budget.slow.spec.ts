import { afterAll, beforeAll, expect, it } from 'vitest';
import { APP_BOT } from '../support/forge/github/app.js';
import { GithubLimits } from '../support/forge/github/limits.js';
import { startGithubRig } from '../support/forge/index.js';
import { projectFiles, ScriptedRuns } from '../support/scripted-runs.js';

const MINUTE_MS = 60_000;
const HOSTED = { 'gh-writes-per-minute': '80', 'gh-writes-per-hour': '500' };

let rig;

beforeAll(async () => {
  rig = await startGithubRig();
});
afterAll(() => rig?.stop());

async function openPull(projects: number, flags = {}) {
  const repo = await rig.createRepo();
  const runs = await ScriptedRuns.start(rig, repo, { ...HOSTED, ...flags });
  const limits = (rig.api.front = new GithubLimits(() => runs.server.nowMs));
  const pull = await repo.openPull({ files: projectFiles(projects) });
  const states = async (prefix: string) =>
    Object.entries<any>(await pull.statuses())
      .filter(([context]) => context.startsWith(prefix))
      .map(([, { state }]) => state);
  return { repo, runs, limits, pull, states };
}

it('plans and applies 200 projects within the limits, and never keeps a result waiting', async () => {
  const { runs, limits, pull, states } = await openPull(200);
  const aSecond = () => runs.pass(1000);

  await runs.work('plan', () => (runs.server.nowMs += 1000));

  expect(await pull.botComments()).toEqual([expect.stringMatching(/^## Plan for .*200 projects/)]);
  expect((await pull.statuses())['atlantis/plan']).toMatchObject({
    state: 'success',
    description: '200/200 projects planned successfully.',
  });

  await pull.approve();
  await pull.comment('atlantis apply');
  await runs.work('apply', aSecond);

  expect((await pull.botComments()).slice(1)).toEqual([
    expect.stringMatching(/^## Applied 200 of 200 projects/),
  ]);
  expect((await pull.statuses())['atlantis/apply']).toMatchObject({ state: 'success' });
  expect(limits.counted.length).toBeLessThan(400);

  for (let minutes = 0; minutes < 70; minutes += 2) await runs.pass(2 * MINUTE_MS);
  expect(await states('atlantis/')).toEqual(Array(402).fill('success'));
  expect(limits.refused).toEqual([]);
  expect(runs.server.errors).toEqual([]);
}, 600_000);

it('breaks the limits of the stand-in when it has no budget', async () => {
  const { runs, limits } = await openPull(80, {
    'gh-writes-per-minute': '0',
    'gh-writes-per-hour': '0',
  });

  await runs.pass();

  expect(limits.refused).toHaveLength(1);
});

it('takes green back when the budget has no room for progress', async () => {
  const { runs, pull, states } = await openPull(1, {
    'gh-writes-per-hour': '20',
    'emoji-reaction': 'eyes',
  });
  await runs.work('plan');
  await pull.approve();
  await pull.comment('atlantis apply');
  await runs.work('apply');
  expect(await states('atlantis/')).toEqual(Array(4).fill('success'));

  const command = await pull.comment('atlantis plan');
  await runs.pass();

  expect(await states('atlantis/')).toEqual(Array(4).fill('pending'));
  expect(await rig.driver.listReactions(pull.repo.name, command)).toEqual([]);
});

it('takes a green summary back even when the budget is used up', async () => {
  const { runs, pull } = await openPull(1, { 'gh-writes-per-hour': '20' });
  await runs.work('plan');
  await pull.approve();
  await pull.comment('atlantis apply');
  await runs.work('apply');
  const other = await pull.repo.openPull({ files: { 'README.md': 'More\n' } });
  for (let count = 0; count < 15; count++) await other.comment('atlantis help');
  await runs.pass();
  expect((await other.botComments()).length).toBeLessThan(15);
  expect((await pull.statuses())['atlantis/apply'].state).toBe('success');

  await pull.comment('atlantis plan');
  await runs.pass();

  expect(await pull.statuses()).toMatchObject({
    'atlantis/apply': { state: 'pending' },
    'atlantis/plan': { state: 'pending' },
  });
});

it('does not trust its record of a commit that another pull had while this one was closed', async () => {
  const { repo, runs, pull } = await openPull(1);
  await runs.work('plan');
  await pull.close();
  await runs.pass();
  const twin = await repo.openPull({ branch: pull.branch });
  await runs.work('plan');
  await twin.approve();
  await twin.comment('atlantis apply');
  await runs.work('apply');
  await twin.close();
  await runs.pass();
  expect((await pull.statuses())['atlantis/apply'].state).toBe('success');

  await pull.reopen();
  await runs.work('plan');

  expect((await pull.statuses())['atlantis/apply']).toMatchObject({
    state: 'pending',
    description: '0/1 projects applied.',
  });
});

it('leaves the summaries on a commit that is merged before its projects have theirs', async () => {
  const { repo, runs, limits, pull } = await openPull(12, { 'gh-writes-per-hour': '20' });
  const head = await pull.head();
  await runs.work('plan');
  await pull.approve();
  await pull.comment('atlantis apply');
  await runs.work('apply');

  await pull.merge();
  await runs.pass();

  expect((await repo.statuses(head))['atlantis/apply']).toMatchObject({ state: 'success' });
  expect((await pull.botComments()).at(-1)).toContain('Locks were released');
  expect(limits.counted.filter(({ write }) => write).length).toBeLessThanOrEqual(20);
});

it('spends few requests on a pull with one project, and none on watching it', async () => {
  const { runs, limits, pull } = await openPull(1);
  await runs.work('plan', () => runs.pass());
  await pull.approve();
  await runs.pass();
  await pull.comment('atlantis apply');
  await runs.work('apply', () => runs.pass());
  // Whose the token is, a server asks once in its life and not for each pull.
  const once = rig.api.calls.filter(({ path }) => path.endsWith('/user')).length;
  expect(once).toBe(1);
  // The figures in docs/forges.md.
  expect(rig.api.calls.length - once).toBeLessThanOrEqual(48);
  // The pull shows up to five versions: new, reviewed, commented on, green, and with its result.
  expect(limits.counted.length - once).toBeLessThanOrEqual(26);
  expect((await pull.statuses())['atlantis/apply']).toMatchObject({ state: 'success' });

  await runs.server.poll();
  await runs.pass();
  const counted = limits.counted.length;
  await runs.server.poll();
  await runs.pass();
  expect(limits.counted).toHaveLength(counted);
});

it("gives each result once when an App's token expires during the plan and during the apply", async () => {
  const app = rig.driver.installApp();
  const flags = {
    'gh-user': '',
    'gh-token': '',
    'gh-app-id': String(app.id),
    'gh-app-key': app.pem,
  };
  const { runs, pull, states } = await openPull(1, flags);
  async function expire() {
    await runs.pass();
    app.grants.clear();
  }

  await runs.work('plan', expire);
  await pull.approve();
  await pull.comment('atlantis apply');
  await runs.work('apply', expire);

  expect((await pull.comments()).filter(({ author }) => author === APP_BOT)).toMatchObject([
    { body: expect.stringMatching(/^## Plan for/) },
    { body: expect.stringMatching(/^## Applied 1 of 1/) },
  ]);
  expect(await states('atlantis/')).toEqual(Array(4).fill('success'));
  expect(app.issued).toHaveLength(3);
});

it('reads how the pull stands once for all the custom steps of a command', async () => {
  const workflows = { default: { plan: { steps: ['init', { run: 'true' }, 'plan'] } } };
  const { runs, pull } = await openPull(5, { 'repo-config-json': JSON.stringify({ workflows }) });
  await runs.pass();
  rig.api.calls.length = 0;

  await runs.work('plan');
  expect(rig.api.calls.filter(({ path }) => path.includes('/events'))).toHaveLength(1);

  await pull.approve();
  await pull.comment('atlantis plan -d p0');
  await runs.work('plan');
  expect(runs.specs.map(({ standing }) => standing?.approved)).toEqual([
    ...Array(5).fill(false),
    true,
  ]);
});
