import { expect, it } from 'vitest';
import { runFaults, seedOr } from './fault-run.js';

const seed = seedOr(2);

/** Far below what a run gives, as the numbers move with the machine's speed. */
const LEAST = {
  // The 60 late faults may find that their run has ended.
  faultsInFlight: 140,
  applies: 40,
  appliesInBackend: 15,
  refusedAsUnapproved: 5,
  lockWaits: 5,
  lostPlans: 5,
  lostApplies: 5,
  resolves: 5,
};

it(
  `keeps its promises through 200 faults (FAULT_SEED=${seed})`,
  { timeout: 120 * 60_000 },
  async ({ annotate }) => {
    const figures = await runFaults(seed, 20);

    await annotate(JSON.stringify(figures));
    expect(figures).toMatchObject({ faults: 200, kindsInFlight: 10 });
    expect(Object.entries(LEAST).filter(([name, least]) => figures[name] < least)).toEqual([]);
  },
);
