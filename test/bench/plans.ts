// Times webhook to final plan status for Planlock, the floor and Atlantis, in turns.
// isolate.ts starts it.
import { expect, it } from 'vitest';
import { median } from './measure.js';
import { startAtlantis } from './plans/atlantis.js';
import type { Contender } from './plans/contender.js';
import { startFloor } from './plans/floor.js';
import { startPlanlock } from './plans/planlock.js';
import { repositoryOf } from './plans/workload.js';

const MB = 1_000_000;
const TWENTY = Array.from({ length: 20 }, (_, index) => index);
const monorepo = () => repositoryOf(200, 50 * MB);

const CASES = [
  { name: 'one small project', files: () => repositoryOf(1), pulls: [[0]], rounds: 11 },
  { name: 'one project in a monorepo', files: monorepo, pulls: [[7]], rounds: 7 },
  { name: '20 projects in one pull', files: () => repositoryOf(20), pulls: [TWENTY], rounds: 3 },
  {
    name: '20 pulls at once',
    files: () => repositoryOf(20),
    pulls: TWENTY.map((index) => [index]),
    rounds: 3,
  },
];

async function race(contenders: Record<string, Contender>, pulls: number[][], rounds: number) {
  const results = Object.entries(contenders).map(([name, contender]) => ({
    name,
    contender,
    medians: [] as number[],
    failed: 0,
  }));
  for (const { contender } of results) await contender.time(pulls);
  for (let round = 0; round < rounds; round++) {
    for (const result of results) {
      const times = await result.contender.time(pulls);
      result.medians.push(median(times.filter((time) => time !== null)));
      result.failed += times.filter((time) => time === null).length;
    }
  }
  return results;
}

it.each(CASES)('$name', async ({ name, files, pulls, rounds }) => {
  const repository = files();
  const contenders = {
    floor: startFloor(),
    Planlock: await startPlanlock(repository),
    Atlantis: await startAtlantis(repository),
  };
  const results = await race(contenders, pulls, rounds);
  const floor = median(results[0].medians);
  console.log(`\n${name}, ${rounds} rounds`);
  console.table(
    results.map(({ name: contender, medians, failed }) => ({
      contender,
      'median, ms': Math.round(median(medians)),
      range: `${Math.round(Math.min(...medians))} to ${Math.round(Math.max(...medians))}`,
      'times the floor': Number((median(medians) / floor).toFixed(2)),
      failed,
    })),
  );
  expect(results[1].failed).toBe(0);
});

it.each([
  { name: 'Planlock', start: startPlanlock },
  { name: 'Atlantis', start: startAtlantis },
])('disk of $name', async ({ name, start }) => {
  const bytes = await (await start(monorepo())).bytesPerOpenPull(10);
  console.log(`${name}: ${(bytes / MB).toFixed(2)} MB for each further open pull`);
  expect(bytes).toBeGreaterThan(0);
});
