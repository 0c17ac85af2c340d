import { expect, it } from 'vitest';
import { Redactor } from '#review/redactor';
import { reviewPlan } from '#review/review-plan';
import { LARGE_PLANS } from '../plans/large-plans.js';

const SIZES = [500, 5000, 50_000];
const SAMPLES = 3;

/** Processor time, as it depends less than the clock on what else the machine does. */
function measure(plan) {
  const started = process.cpuUsage();
  const redactor = new Redactor();
  redactor.learnFromPlan(plan);
  const { findings } = reviewPlan(plan, '', redactor);
  const { user, system } = process.cpuUsage(started);
  expect(findings.length).toBeGreaterThanOrEqual(plan.resource_changes.length / 2);
  return (user + system) / 1000;
}

it('measures how the time of a review grows with the plan', () => {
  console.log(`| Plan | ${SIZES.join(' | ')} |`);
  for (const [name, make] of Object.entries(LARGE_PLANS)) {
    // Lets the compiler warm up, which would flatter the larger plans.
    measure(make(2000));
    const cells = SIZES.map((size) => {
      const plan = make(size);
      const times = Array.from({ length: SAMPLES }, () => measure(plan));
      const median = times.toSorted((a, b) => a - b)[Math.floor(SAMPLES / 2)];
      return `${Math.round(median)} ms (${Math.round((median * 1000) / size)} µs)`;
    });
    console.log(`| ${name} | ${cells.join(' | ')} |`);
  }
});
