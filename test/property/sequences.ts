import fc from 'fast-check';
import type { Step } from './actions.js';
import { PLOT_NAMES, plotsFor } from './plots.js';
import { anyDir, anyStep, SLOTS, step } from './steps.js';

const PLOTS_IN_A_SEQUENCE = 6;

/** Shuffles all the plots and deals them out, so that a round plays each of them once. */
export function deal(seed: number): string[][] {
  const shuffled = fc.shuffledSubarray(PLOT_NAMES, { minLength: PLOT_NAMES.length });
  const [deck] = fc.sample(shuffled, { seed, numRuns: 1 });
  const hands = Math.ceil(deck.length / PLOTS_IN_A_SEQUENCE);
  return Array.from({ length: hands }, (_, hand) =>
    deck.filter((_name, at) => at % hands === hand),
  );
}

/** `noise` is the chance, in percent, of arbitrary steps before each step of a plot. */
export function sequenceOf(plots: string[], noise: number): fc.Arbitrary<Step[]> {
  return fc.tuple(...plots.map((name) => episode(name, noise))).map((episodes) => episodes.flat());
}

function episode(name: string, noise: number) {
  const cast = fc.tuple(fc.shuffledSubarray(SLOTS, { minLength: 2, maxLength: 2 }), anyDir);
  return cast.chain(([[slot, other], dir]) => {
    const strays = fc.array(anyStep(slot), { minLength: 1, maxLength: 3 });
    const gap = fc.oneof(
      { arbitrary: fc.constant([]), weight: 100 - noise },
      { arbitrary: strays, weight: noise },
    );
    const opening = [
      step('mend', { slot: other }),
      step('mend', { slot }),
      step('push', { slot, change: 'resources', dir, plot: name }),
      step('makeWay', { slot, how: fc.constantFrom('merge', 'close', 'unlock') }),
      step('work', { phase: 'plan' }),
    ];
    const plot = plotsFor(slot, other, dir)[name].flatMap((next) => [gap, next]);
    return fc.tuple(...opening, ...plot, strays).map((steps) => steps.flat() as Step[]);
  });
}
