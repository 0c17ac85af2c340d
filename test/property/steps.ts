import fc from 'fast-check';
import { DIRS } from './content.js';

const { constantFrom: oneOf, boolean } = fc;

export const SLOTS = [0, 1, 2];

/** Arguments may be arbitraries or plain values. */
export function step(action: string, args = {}) {
  const fields = Object.entries({ do: action, ...args }).map(([name, value]) => [
    name,
    value instanceof fc.Arbitrary ? value : fc.constant(value),
  ]);
  return fc.record(Object.fromEntries(fields), { noNullPrototype: true });
}

export const anyDir = oneOf(...DIRS);
export const deathPoint = fc.nat(14);

const phase = oneOf('plan', 'apply');
const anyone = oneOf('alice', 'bob', 'carol', 'reader');
// Forges refuse a review by the author, alice.
const reviewer = oneOf('bob', 'carol', 'reader');
const pushChange = oneOf(
  'resources',
  'both-projects',
  'script',
  'amend',
  'merge-base',
  'undo',
  'revert',
);
const command = oneOf('approve', 'apply', 'plan', 'unlock', 'resolve');

/** Anything at all, more often than not to the pull in `focus`. */
export function anyStep(focus: number) {
  const slot = oneOf(focus, focus, ...SLOTS);
  const plain = fc.oneof(
    step('push', { slot, change: pushChange, dir: anyDir, user: oneOf('alice', 'carol') }),
    step('push', { slot, change: pushChange, dir: anyDir }),
    step('moveBase', { change: oneOf('resources', 'remark', 'module', 'unrelated'), dir: anyDir }),
    step('review', { slot, user: reviewer, verdict: oneOf('review', 'review', 'request-changes') }),
    step('dismiss', { slot }),
    step('comment', { slot, command, user: anyone, only: oneOf(null, ...DIRS) }),
    step('comment', { slot, command, user: 'bob' }),
    step('close', { slot }),
    step('reopen', { slot }),
    step('merge', { slot }),
    step('retarget', { slot, base: oneOf('main', 'release') }),
    step('claim', { phase }),
    step('finishPlans', { fail: boolean() }),
    step('finishApplies', {
      ending: oneOf('applied', 'failed', 'not-started', 'unknown', 'rescued'),
    }),
    step('loseWorker', { phase, wrote: boolean() }),
    step('reportLate'),
    step('age', { ttls: oneOf(0.6, 1), noticed: boolean() }),
    step('restart', { abrupt: boolean() }),
    step('cutWebhooks', { how: oneOf('hold', 'drop') }),
    step('mendWebhooks', { reversed: boolean() }),
    step('poll'),
  );
  const fatal = fc.tuple(plain, deathPoint).map(([made, dieAfter]) => ({ ...made, dieAfter }));
  return fc.oneof({ arbitrary: plain, weight: 7 }, { arbitrary: fatal, weight: 1 });
}
