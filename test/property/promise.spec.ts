import { expect, it, onTestFinished } from 'vitest';
import { startGithubRig } from '../support/forge/index.js';
import { playRound, seedOr } from './play.js';
import { shortfalls } from './tally.js';

const TIMEOUT_MS = 15 * 60_000;

const LEAST = {
  applies: 20,
  carryOvers: 3,
  refusedRequests: 12,
  refusedClaims: 5,
  lostApplies: 2,
  lostPlans: 1,
  lateResults: 1,
  resolves: 1,
  lockWaits: 8,
  crashes: 2,
};

it(
  'applies only the plan that someone else approved, once, while it is true',
  { timeout: TIMEOUT_MS },
  async ({ annotate }) => {
    const rig = await startGithubRig();
    onTestFinished(() => rig.stop());

    const tally = await playRound(rig, { seed: seedOr(1), noise: 3 });

    await annotate(JSON.stringify(tally));
    expect(shortfalls(tally, LEAST)).toEqual([]);
  },
);
