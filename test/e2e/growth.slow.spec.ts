import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Mirror } from '#git/mirror';
import { startGithubRig } from '../support/forge/index.js';
import { projectFiles, ScriptedRuns } from '../support/scripted-runs.js';

const statements = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));

async function rowsReadBy(work) {
  const all = vi.spyOn(statements, 'all');
  await work();
  const rows = all.mock.results.reduce((sum, { value }) => sum + value.length, 0);
  all.mockRestore();
  return rows;
}

async function rowsFor(rig, projects) {
  const repo = await rig.createRepo();
  const runs = await ScriptedRuns.start(rig, repo);
  rig.webhooks.hold();
  const pull = await repo.openPull({ files: projectFiles(projects) });
  const discovery = await rowsReadBy(() => rig.webhooks.release().then(() => runs.pass()));
  const plans = await rowsReadBy(() => runs.work('plan'));
  await pull.approve();
  await runs.pass();
  const gate = await rowsReadBy(() => pull.comment('atlantis apply').then(() => runs.pass()));
  const [first] = runs.server.queue.offered.apply;
  const claim = await rowsReadBy(async () =>
    expect(await runs.server.gateway.claim(first, 'apply')).not.toBeNull(),
  );
  expect(runs.specs).toHaveLength(projects);
  return { discovery, plans, gate, claim };
}

it('reads no more for each project of a large pull than of a small one', async () => {
  const rig = await startGithubRig();
  onTestFinished(() => rig.stop());

  const small = await rowsFor(rig, 15);
  const large = await rowsFor(rig, 90);

  for (const step of ['discovery', 'plans', 'gate'])
    expect(large[step] / 90, `the rows of ${step}`).toBeLessThan((small[step] / 15) * 1.25);
  expect(large.claim).toBeLessThan(90);
});

it('does not merge again for a second look at a dozen open pulls', async () => {
  const rig = await startGithubRig();
  const merge = vi.spyOn(Mirror.prototype, 'merge');
  onTestFinished(() => rig.stop().finally(() => merge.mockRestore()));
  const repo = await rig.createRepo();
  const runs = await ScriptedRuns.start(rig, repo);
  const pulls = [];
  for (const [path, code] of Object.entries(projectFiles(12)))
    pulls.push(await repo.openPull({ files: { [path]: code } }));
  await runs.work('plan');

  for (const pull of pulls) await pull.comment('atlantis plan');
  await runs.work('plan');

  expect(runs.specs).toHaveLength(24);
  expect(merge).toHaveBeenCalledTimes(12);
});

/** How SQLite finds the rows of each query that `work` makes at least `times` times. */
async function searchesRepeatedBy(work, times) {
  const all = vi.spyOn(statements, 'all');
  await work();
  const queries = all.mock.contexts.map(({ database, source }, index) => ({
    database,
    source,
    values: all.mock.calls[index],
  }));
  all.mockRestore();
  const steps = queries
    .filter(({ source }) => queries.filter((other) => other.source === source).length >= times)
    .flatMap(({ database, source, values }) =>
      database.prepare(`EXPLAIN QUERY PLAN ${source}`).all(...values),
    );
  return [...new Set(steps.map(({ detail }) => detail))];
}

it("searches no pull's approvals and no repository's projects for each project at the gate", async () => {
  const rig = await startGithubRig();
  onTestFinished(() => rig.stop());
  const repo = await rig.createRepo();
  const runs = await ScriptedRuns.start(rig, repo);
  const pull = await repo.openPull({ files: projectFiles(10) });
  await runs.work('plan');
  await pull.approve();
  await runs.pass();

  const gate = () => pull.comment('atlantis apply').then(() => runs.pass());
  const searches = (await searchesRepeatedBy(gate, 10)).filter((step) =>
    /^(?:SCAN|SEARCH) (?:Approval|ProjectRecord)\b/.test(step),
  );

  expect(searches.length).toBeGreaterThan(3);
  expect(searches.filter((step) => /^SCAN|\((?:repoId|proposalId)=\?\)$/.test(step))).toEqual([]);
});
