import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ask, botSays, planned, statusBecomes } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { audited, headlines, planHeadline } from '../support/e2e/tally.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig, startGithubRig } from '../support/forge/index.js';

const OUTAGES = [
  { outage: 'a 502', fault: { status: 502 } },
  { outage: 'a 429', fault: { status: 429, retryAfterSeconds: 1 } },
  { outage: 'a reset connection', fault: { status: 'reset' } },
  { outage: 'a lost answer', fault: { status: 'reset', afterEffect: true } },
];

const WHO_MAY_WRITE = '/(assignees|collaborators/alice/permission)';

describe.each([
  { forge: 'Gitea', startRig: startGiteaRig, engine: 'opentofu' },
  { forge: 'GitHub', startRig: startGithubRig, engine: 'terraform' },
])('outages of $forge', ({ startRig, engine }) => {
  let rig;
  let server;

  beforeAll(async () => {
    rig = await startRig();
    const flags = { 'default-tf-distribution': engine };
    server = await new PlanlockProcess(rig, { flags }).start();
  });

  afterAll(async () => {
    await server?.destroy();
    await rig?.stop();
  });

  /** Each fault is for one repository, so that the tests can share the proxy. */
  function fail(repo, path, fault) {
    const scoped = { ...fault, path: new RegExp(`/${repo.name}${path}`) };
    const entry = rig.api.fail(scoped);
    return {
      hit: (times = 1) =>
        eventually(
          () => entry.hits >= times,
          () => `${path} failed ${entry.hits} times, not ${times}.`,
        ),
      end: () => (scoped.times = 0),
    };
  }

  /** Once the first of two projects is being applied, only the second's claim asks who may write. */
  async function applyingFirstOfTwo(repo) {
    const [first, second] = [await Latch.start(), await Latch.counter()];
    const files = { 'a/main.tf': first.inApply(), 'b/main.tf': second.inApply() };
    const pull = await repo.openPull({ files });
    await planned(pull);
    await pull.approve();
    await pull.comment('atlantis apply');
    await first.reached();
    return { pull, first, second };
  }

  it.concurrent.each(OUTAGES)(
    'plans, applies and reports once through $outage on every kind of request',
    async ({ fault }) => {
      const repo = await rig.createRepo();
      const write = { ...fault, method: 'POST' };
      const faults = [
        fail(repo, '/pulls/1$', fault),
        fail(repo, String.raw`\.git/git-upload-pack`, fault),
        fail(repo, '/statuses/', { ...write, body: /Plan in progress/ }),
        fail(repo, '/issues/1/comments', { ...write, body: /## Plan for/ }),
        fail(repo, '/statuses/', { ...write, body: /planned successfully/ }),
        fail(repo, WHO_MAY_WRITE, fault),
        fail(repo, '/issues/1/comments', { ...write, body: /## Applied/ }),
        fail(repo, '/statuses/', { ...write, body: /applied successfully/ }),
      ];
      const { pull, first, second } = await applyingFirstOfTwo(repo);
      faults.push(
        fail(repo, WHO_MAY_WRITE, fault),
        fail(repo, '/issues/1/comments', { ...fault, method: 'GET' }),
      );

      first.release();

      await botSays(pull, /^## Applied/);
      await statusBecomes(pull, 'atlantis/apply', 'success');
      expect(await headlines(pull)).toEqual([
        planHeadline(await pull.head(), '2 projects'),
        '## Applied 2 of 2 projects',
      ]);
      expect(Object.values(await pull.statuses()).map(({ state }) => state)).toEqual(
        Array(6).fill('success'),
      );
      expect([first.arrivals, second.arrivals]).toEqual([1, 1]);
      expect(await audited(server, pull, /^(plan\.finish|apply\.start)$/)).toEqual([
        'plan.finish changes',
        'plan.finish changes',
        'apply.start ok',
        'apply.start ok',
      ]);
      for (const { hit } of faults) await hit();
    },
  );

  it.concurrent('posts a plan once, by itself, after a lasting 403 has ended', async () => {
    const repo = await rig.createRepo();
    const forbidden = { method: 'POST', status: 403, times: Infinity };
    const refusal = fail(repo, '/issues/1/comments', forbidden);
    const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
    await refusal.hit(6);
    await statusBecomes(pull, 'atlantis/plan', 'pending');

    refusal.end();

    await planned(pull);
    expect(await headlines(pull)).toEqual([planHeadline(await pull.head())]);
    expect(await audited(server, pull, /^plan\.finish$/)).toHaveLength(1);
  });

  it.concurrent('keeps commenting while statuses are forbidden, and then catches up', async () => {
    const repo = await rig.createRepo();
    const refusal = fail(repo, '/statuses/', { method: 'POST', status: 403, times: Infinity });
    const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });

    await botSays(pull, /^## Plan for/);
    expect(await pull.statuses()).toEqual({});
    refusal.end();

    expect(await headlines(pull)).toEqual([planHeadline(await pull.head())]);
    await statusBecomes(pull, 'atlantis/plan', 'success');
  });

  it.concurrent('plans once after the forge has refused reads, and then git', async () => {
    const repo = await rig.createRepo();
    const refusals = ['/pulls/1$', String.raw`\.git/info/refs`].map((path) =>
      fail(repo, path, { status: 403, times: 2 }),
    );

    const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });

    await planned(pull);
    expect(await headlines(pull)).toEqual([planHeadline(await pull.head())]);
    for (const { hit } of refusals) await hit(2);
  });

  it.concurrent('refuses an apply whose facts are forbidden, and keeps its plan', async () => {
    const repo = await rig.createRepo();
    const { pull, first, second } = await applyingFirstOfTwo(repo);
    const refusal = fail(repo, WHO_MAY_WRITE, { status: 403, times: Infinity });

    first.release();

    expect(await botSays(pull, /^## Applied 1 of 2/)).toMatch(/\*\*Not checked\.\*\*.*403/);
    expect(second.arrivals).toBe(0);
    refusal.end();
    expect(await ask(pull, 'atlantis apply')).toContain('## Applied 1 of 1 project');
    expect([first.arrivals, second.arrivals]).toEqual([1, 1]);
  });

  it.concurrent(
    'does not apply once changes are requested while the claim has to wait',
    async () => {
      const repo = await rig.createRepo();
      const { pull, first, second } = await applyingFirstOfTwo(repo);
      const outage = fail(repo, WHO_MAY_WRITE, { times: Infinity });
      first.release();
      await outage.hit();

      await pull.requestChanges();
      outage.end();

      expect(await botSays(pull, /^## Applied 1 of 2/)).toContain('**Not approved.**');
      expect(second.arrivals).toBe(0);
    },
  );
});
