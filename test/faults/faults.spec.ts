import { expect, it } from 'vitest';
import { runFaults, seedOr } from './fault-run.js';

const seed = seedOr(1);

it(
  `keeps its promises through one fault of each kind (FAULT_SEED=${seed})`,
  { timeout: 20 * 60_000 },
  async ({ annotate }) => {
    const figures = await runFaults(seed, 1);

    await annotate(JSON.stringify(figures));
    expect(figures).toMatchObject({ faults: 10, faultsInFlight: 10, kindsInFlight: 10 });
    expect(figures.appliesInBackend).toBeGreaterThanOrEqual(3);
    expect(figures.lockWaits).toBeGreaterThan(0);
    expect(figures.refusedAsUnapproved).toBeGreaterThan(0);
  },
);
