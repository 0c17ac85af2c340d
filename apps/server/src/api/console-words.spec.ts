import { expect, it } from 'vitest';
import type { Blocker } from '#core/gate/blocker';
import { blockerText } from '../reports/text/blocker-text.js';
import { sayWith } from '../reports/text/markdown.js';
import { inConsoleWords } from './console-words.js';

const project = { dir: 'app', workspace: 'default', name: null };
const found = { rule: 'destroy' as const, count: 1, addresses: ['a.b'] };
const BLOCKERS: Blocker[] = [
  { kind: 'not-approved', required: 1, approvers: [], discounted: [{ user: 'al', why: 'author' }] },
  { kind: 'hazard-not-accepted', ...found },
  { kind: 'hazard-blocked', ...found },
  { kind: 'policy-failed', set: 'naming', required: 1, approvers: [] },
  { kind: 'state-moved', how: 'lineage' },
  { kind: 'plan-failed' },
  { kind: 'plan-after-command' },
  { kind: 'plan-void', reason: 'closed' },
  { kind: 'pull-closed' },
  { kind: 'lock-not-held', holder: null },
  { kind: 'unresolved', cause: 'outcome-unknown', pullNumber: -3 },
];

const words = (number: number, blocker: Blocker) =>
  inConsoleWords({ number }, blockerText(blocker, project, sayWith('atlantis')));

it.each(BLOCKERS)('asks nobody to comment on a drift fix or push to it: $kind', (blocker) => {
  expect(words(-3, blocker)).not.toMatch(/comment|push|(this|the) pull|#-/i);
});

it('names a drift fix that holds the lock of a pull request', () => {
  expect(words(12, { kind: 'lock-not-held', holder: -3 })).toBe(
    "**Not ready.** Drift fix 3 holds the project's lock. Apply or withdraw it in the console.",
  );
  expect(words(12, { kind: 'plan-failed' })).toContain('Comment `atlantis plan -d app`');
});
