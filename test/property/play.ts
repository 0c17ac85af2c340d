import fc from 'fast-check';
import { expect } from 'vitest';
import { messageOf } from '#core/errors';
import type { ForgeRig } from '../support/forge/index.js';
import { perform, type Step } from './actions.js';
import { expectExportVerifies, readAudit } from './audit-checks.js';
import { deal, sequenceOf } from './sequences.js';
import { newTally, type Tally } from './tally.js';
import { World } from './world.js';

/** `PROPERTY_SEED` replaces a test's own seed. */
export function seedOr(fixed: number): number {
  const seed = Number(process.env.PROPERTY_SEED ?? fixed);
  if (!Number.isSafeInteger(seed)) throw new Error('PROPERTY_SEED must be a whole number.');
  return seed;
}

/**
 * Plays every plot once, or only the first `sequences` of the deal. Shrinking replays a sequence
 * many times, so it is done only with `PROPERTY_SHRINK=1`.
 */
export async function playRound(rig: ForgeRig, { seed, noise, sequences = Infinity }) {
  const tally = newTally();
  const endOnFailure = !process.env.PROPERTY_SHRINK;
  for (const [hand, plots] of deal(seed).slice(0, sequences).entries()) {
    await fc.assert(
      fc.asyncProperty(sequenceOf(plots, noise), (steps) => play(rig, steps, tally)),
      { seed: seed * 100 + hand, numRuns: 1, unbiased: true, endOnFailure },
    );
  }
  return tally;
}

export async function play(rig: ForgeRig, steps: Step[], tally = newTally()): Promise<void> {
  const world = await World.create(rig, tally);
  try {
    await world.server.start();
    for (const step of steps) await perform(world, step);
    await expectStillWorks(world);
    await expectExportVerifies(world.server, [...world.botComments.values()]);
    await count(world, tally);
  } catch (error) {
    throw new Error(`${messageOf(error)}\n\nAfter:\n${world.trace.join('\n')}`, { cause: error });
  } finally {
    await world.destroy();
  }
}

/** Whatever came before, once things are mended a pull is planned, approved and applied. */
async function expectStillWorks(world: World): Promise<void> {
  const slot = 0;
  const steps: Step[] = [
    { do: 'mend', slot },
    { do: 'push', slot, change: 'resources', dir: 'app', plot: 'it still works' },
    { do: 'makeWay', slot, how: 'close' },
    { do: 'work', phase: 'plan' },
    { do: 'review', slot },
    { do: 'comment', slot, command: 'apply' },
    { do: 'work', phase: 'apply' },
  ];
  for (const step of steps) await perform(world, step);
  const { head, rig } = world.slots[slot];
  expect(world.ledger.appliesOf('app').at(-1), 'the last apply').toMatchObject({
    plan: { head },
    reported: 'applied',
  });
  expect((await rig.statuses())['atlantis/apply'], 'the last status').toMatchObject({
    state: 'success',
  });
}

async function count(world: World, tally: Tally): Promise<void> {
  const { events } = await readAudit(world.server);
  const times = (action: string, outcome: string) =>
    events.filter((event) => event.action === action && event.outcome === outcome).length;
  tally.sequences++;
  tally.refusedRequests += times('apply.request', 'refused');
  tally.refusedClaims += times('apply.start', 'refused');
  tally.lockWaits += times('lock.wait', 'ok');
}
