import fc from 'fast-check';
import { anyDir, deathPoint, step } from './steps.js';

const { constantFrom: oneOf, boolean } = fc;

/**
 * Steps drawn evenly would almost never end in an apply. So a sequence is made of plots: each
 * begins with a fresh change that holds its lock, and heads for an apply with one thing in the way.
 * A plot expects nothing. Only the oracle says what may come of it.
 */
export function plotsFor(slot: number, other: number, dir: string) {
  const on = (action: string, args = {}) => step(action, { slot, dir, ...args });
  const say = (command: string, args = {}) => on('comment', { command, ...args });
  const push = (change, args = {}) => on('push', { change, ...args });
  const base = (change) => on('moveBase', { change });

  const plan = step('work', { phase: 'plan' });
  const review = on('review');
  const approve = fc.oneof(review, say('approve', { user: 'bob' }));
  const ask = say('apply', { only: oneOf(null, dir) });
  const claim = step('claim', { phase: 'apply' });
  const end = (ending) => step('finishApplies', { ending });
  const apply = [ask, step('work', { phase: 'apply' })];
  const replan = [say('plan'), plan];
  const cut = step('cutWebhooks', { how: oneOf('hold', 'drop') });
  const mend = step('mendWebhooks', { reversed: boolean() });
  const lose = (wrote) => step('loseWorker', { phase: 'apply', wrote });
  const rival = step('push', { slot: other, change: 'resources', dir });
  const rivalApplies = [
    step('review', { slot: other }),
    step('comment', { slot: other, command: 'apply' }),
    step('work', { phase: 'apply' }),
  ];
  const away = on('retarget', { base: 'release' });
  const back = on('retarget', { base: 'main' });

  const afterApproval = (...steps) => [approve, ...steps, plan, ...apply];
  const unseenBeforeClaim = (...steps) => [approve, ask, cut, ...steps, claim];
  const duringApply = (...steps) => [approve, ask, claim, ...steps, end('applied'), plan];

  return {
    'approval by the author': [say('approve'), ...apply],
    'approval by a reader': [
      on('review', { user: 'reader' }),
      say('approve', { user: 'reader' }),
      ...apply,
    ],
    'approval by a pusher': [
      push('resources', { user: 'carol' }),
      plan,
      on('review', { user: 'carol' }),
      ...apply,
    ],
    'changes requested': [approve, on('review', { verdict: 'request-changes' }), ...apply],
    'apply by a reader': [approve, say('apply', { user: 'reader' }), claim, ...apply],
    'review during publication': [
      push('resources'),
      step('claim', { phase: 'plan' }),
      step('publishSlowly', { meanwhile: review }),
      ...apply,
    ],
    'approve delivered after the next plan': [
      push('resources'),
      cut,
      say('approve', { user: 'bob' }),
      plan,
      mend,
      ...apply,
    ],
    'apply delivered after the next plan': [approve, push('amend'), cut, ask, plan, mend, claim],

    'harmless push': afterApproval(base('unrelated'), push(oneOf('amend', 'merge-base'))),
    'push that is undone': afterApproval(push('resources'), push('undo')),
    'push outside the inputs': afterApproval(push('script')),
    'base changes the inputs': afterApproval(base('remark')),
    'close and reopen': afterApproval(on('close'), on('reopen')),
    'retarget and back': [away, plan, approve, ...apply, back, plan, ...apply],
    'expiry and a new plan': afterApproval(step('age', { ttls: 1, noticed: true }), say('plan')),

    'unseen push': unseenBeforeClaim(push(oneOf('amend', 'script'))),
    'unseen base change': unseenBeforeClaim(base(dir === 'app' ? 'module' : 'resources')),
    'unseen close': unseenBeforeClaim(on(oneOf('close', 'merge'))),
    'unseen interruption': unseenBeforeClaim(away, back),
    'unseen dismissal': [
      review,
      ask,
      cut,
      on('dismiss'),
      claim,
      mend,
      // Dismissing a later verdict must not revive an earlier approval.
      review,
      on('review', { verdict: 'request-changes' }),
      on('dismiss'),
      ...apply,
    ],
    'unseen expiry': [approve, ask, step('age', { ttls: 1, noticed: false }), claim],

    'merge before the apply': [approve, on('merge'), ask, claim, plan, ...apply],
    'merge without an approval': [
      on('merge'),
      plan,
      ...apply,
      say('approve', { user: 'bob' }),
      ...apply,
    ],
    'merge that a later one overtakes': [
      rival,
      plan,
      step('merge', { slot: other }),
      plan,
      step('comment', { slot: other, command: 'approve', user: 'bob' }),
      approve,
      ...apply,
      on('merge'),
      plan,
      step('comment', { slot: other, command: 'apply' }),
      step('work', { phase: 'apply' }),
    ],

    'push during apply': duringApply(push(oneOf('resources', 'revert'))),
    'close during apply': duringApply(rival, on('close')),
    'unlock during apply': duringApply(rival, say('unlock')),
    'apply, then revert': [approve, ...apply, ask, claim, push('revert'), plan],
    'spent approval': [approve, ask, claim, end('not-started'), ...replan, ...apply],
    'failed apply': [
      approve,
      ask,
      claim,
      end(oneOf('failed', 'unknown', 'rescued')),
      ...replan,
      approve,
      ...apply,
    ],

    'lost apply': [
      approve,
      ask,
      claim,
      lose(false),
      ...replan,
      approve,
      ask,
      claim,
      say('resolve'),
      ask,
      claim,
      plan,
      ...apply,
    ],
    'lost apply with a late result': [
      approve,
      ask,
      claim,
      lose(boolean()),
      step('reportLate'),
      plan,
    ],
    'lost apply and a rival': [
      approve,
      ask,
      claim,
      rival,
      step('restart', { abrupt: true }),
      on('close'),
      plan,
      ...rivalApplies,
    ],
    'lost plan': [
      push('resources'),
      step('claim', { phase: 'plan' }),
      step('loseWorker', { phase: 'plan' }),
      base('resources'),
      step('reportLate'),
      plan,
      approve,
      ...apply,
    ],
    'death at work': [
      push('resources', { dieAfter: deathPoint }),
      step('claim', { phase: 'plan' }),
      step('finishPlans', { dieAfter: deathPoint }),
      plan,
      approve,
      say('apply', { dieAfter: deathPoint }),
      claim,
      step('finishApplies', { dieAfter: deathPoint }),
    ],
    'restart with an apply waiting': [approve, ask, step('restart', { abrupt: boolean() }), claim],

    'approved preview': [
      rival,
      plan,
      ...rivalApplies,
      say('unlock'),
      plan,
      ...rivalApplies.slice(1),
    ],
    'lock given up for another': [
      approve,
      step('push', { slot: other, change: 'resources', dir: dir === 'app' ? 'net' : 'app' }),
      say('plan', { only: dir === 'app' ? 'net' : 'app' }),
      plan,
      say('apply', { only: dir }),
      claim,
    ],
    'two projects': [
      push('both-projects'),
      on('makeWay', { how: 'unlock' }),
      plan,
      approve,
      say('apply'),
      claim,
      push('resources', { dir: anyDir }),
      end('applied'),
      claim,
    ],
  };
}

export const PLOT_NAMES = Object.keys(plotsFor(0, 1, 'app'));
