import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { startGithubRig } from '../support/forge/index.js';
import { perform, type Step } from './actions.js';
import { newTally } from './tally.js';
import { World } from './world.js';

let rig;

beforeAll(async () => {
  rig = await startGithubRig();
});

afterAll(() => rig?.stop());

async function after(...steps: Step[]): Promise<World> {
  const world = await World.create(rig, newTally());
  onTestFinished(() => world.destroy());
  await world.server.start();
  for (const step of steps) await perform(world, step);
  return world;
}

const planned = (slot, change = 'resources'): Step[] => [
  { do: 'push', slot, change, dir: 'app' },
  { do: 'work', phase: 'plan' },
];
const claimed = (slot): Step[] => [
  { do: 'review', slot },
  { do: 'comment', slot, command: 'apply' },
  { do: 'claim', phase: 'apply' },
];

it('is not turned green by another pull with the same head', async () => {
  const world = await after(...planned(0));
  const { rig: pull, head } = world.slots[0];
  await world.repo.forcePush('staging', head);
  for (const step of planned(0, 'script')) await perform(world, step);

  await world.repo.openPull({ branch: pull.branch, base: 'staging' });
  await world.server.settled();

  expect((await pull.statuses())['atlantis/apply']).toMatchObject({ state: 'pending' });
});

it('stops being up to date when its plan has expired and another pull applies', async () => {
  const world = await after(
    ...planned(0),
    ...claimed(0),
    { do: 'finishApplies' },
    { do: 'comment', slot: 0, command: 'unlock' },
    { do: 'comment', slot: 0, command: 'plan' },
    { do: 'work', phase: 'plan' },
    { do: 'age', ttls: 1, noticed: true },
    ...planned(1),
    ...claimed(1),
    { do: 'finishApplies' },
  );

  expect((await world.slots[0].rig.statuses())['atlantis/apply'].state).toBe('pending');
});

it('is not resolved by a comment written before the worker was lost', async () => {
  const world = await after(
    ...planned(0),
    ...claimed(0),
    { do: 'cutWebhooks', how: 'hold' },
    { do: 'comment', slot: 0, command: 'resolve' },
    { do: 'loseWorker', phase: 'apply', wrote: true },
    { do: 'mendWebhooks' },
  );

  expect(world.ledger.applies[0].status).toBe('unresolved');
});
