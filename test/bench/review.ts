import { expect, it } from 'vitest';
import { Redactor } from '#review/redactor';
import { reviewPlan } from '#review/review-plan';
import { LARGE_PLANS } from '../plans/large-plans.js';

const SIZES = [500, 5000, 50_000];
/** A smaller plan is reviewed again until so many resources have been. */
const AT_LEAST = 10_000;

/** Processor time, as it depends less than the clock on what else the machine does. */
function measure(plan) {
  const started = process.cpuUsage();
  const redactor = new Redactor();
  redactor.learnFromPlan(plan);
  const { findings } = reviewPlan(plan, '', redactor);
  const { user, system } = process.cpuUsage(started);
  return { ms: (user + system) / 1000, found: findings.length };
}

it('measures how the time of a review grows with the plan', () => {
  console.log(`| Plan | ${SIZES.join(' | ')} |`);
  for (const [name, make] of Object.entries(LARGE_PLANS)) {
    // Lets the compiler warm up, which would flatter the larger plans.
    measure(make(2000));
    const cells = SIZES.map((size) => {
      const plan = make(size);
      const runs = Array.from({ length: Math.ceil(AT_LEAST / size) }, () => measure(plan));
      expect(runs[0].found).toBeGreaterThanOrEqual(size / 2);
      const mean = runs.reduce((sum, { ms }) => sum + ms, 0) / runs.length;
      return `${Math.round(mean)} ms (${Math.round((mean * 1000) / size)} µs)`;
    });
    console.log(`| ${name} | ${cells.join(' | ')} |`);
  }
});
