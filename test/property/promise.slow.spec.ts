import { expect, it, onTestFinished } from 'vitest';
import { startGiteaRig, startGithubRig } from '../support/forge/index.js';
import { playRound, seedOr } from './play.js';
import { shortfalls } from './tally.js';

const TIMEOUT_MS = 30 * 60_000;

const ROUND = { applies: 15, refusedRequests: 8, refusedClaims: 2, lostApplies: 1, crashes: 2 };

it.for([
  { forge: 'GitHub', startRig: startGithubRig, seed: 2, noise: 15, least: ROUND },
  {
    forge: 'GitHub',
    startRig: startGithubRig,
    seed: 3,
    noise: 50,
    least: { applies: 5 },
    sequences: 4,
  },
  {
    forge: 'Gitea',
    startRig: startGiteaRig,
    seed: 4,
    noise: 10,
    least: { applies: 4 },
    sequences: 2,
  },
])(
  'keeps the promise on $forge when $noise% of the steps are disturbed',
  { timeout: TIMEOUT_MS },
  async ({ startRig, seed, least, ...round }, { annotate }) => {
    const rig = await startRig();
    onTestFinished(() => rig.stop());

    const tally = await playRound(rig, { ...round, seed: seedOr(seed) });

    await annotate(JSON.stringify(tally));
    expect(shortfalls(tally, least)).toEqual([]);
  },
);
