import { expect, it } from 'vitest';
import { BOT } from '../support/forge/driver.js';
import { findViolations } from './oracle.js';

const [FIRST, SECOND] = ['ticket-app-1', 'ticket-app-2'];

/** Two pulls apply one project in turn. Each number is both an id and a time. */
function faultless() {
  const pullFrom = (number, start, plan) => ({
    number,
    comments: [
      { id: start, author: BOT, body: `## Plan for 1 project\n${plan}` },
      { id: start + 2, author: 'alice', body: 'atlantis apply' },
      { id: start + 5, author: BOT, body: '## Applied 1 of 1 project' },
    ],
    approvals: [{ id: start + 1, at: start + 1 }],
    endedAt: start + 6,
  });
  const auditOf = (pull, comment) =>
    [
      ['lock.take', { locks: [['app']] }],
      ['command', { comment }],
      ['apply.start', {}],
      ['lock.release', { locks: [['app']] }],
    ].map(([action, details]) => ({
      action,
      outcome: 'ok',
      subject: { pull, dir: 'app' },
      details,
    }));
  return {
    pulls: [pullFrom(1, 10, FIRST), pullFrom(2, 20, `${FIRST} -> ${SECOND}`)],
    calls: [
      { ticket: FIRST, at: 13 },
      { ticket: SECOND, at: 23 },
    ],
    writes: [
      { ticket: FIRST, at: 13.5, lockId: 'a' },
      { ticket: FIRST, at: 14, lockId: 'a' },
      { ticket: SECOND, at: 24, lockId: 'b' },
    ],
    audit: [...auditOf(1, 12), ...auditOf(2, 22)],
  };
}

it('finds nothing wrong with two pulls that take turns', () => {
  expect(findViolations(faultless())).toEqual([]);
});

it.each([
  [
    'a provisioner that calls twice',
    ({ calls }) => calls.push({ ticket: SECOND, at: 25 }),
    `${SECOND} was applied twice`,
  ],
  [
    'a plan whose state is written under two locks',
    ({ writes }) => writes.push({ ticket: SECOND, at: 25, lockId: 'c' }),
    `${SECOND} was applied twice`,
  ],
  [
    'an apply that only another pull had approval for',
    ({ pulls }) => pulls[0].approvals.push(pulls[1].approvals.pop()),
    `${SECOND} was applied without approval`,
  ],
  [
    'an approval from before the plan',
    ({ pulls }) => (pulls[0].approvals[0].id = 9),
    `${FIRST} was applied without approval`,
  ],
  [
    'an approval from after the apply',
    ({ pulls }) => (pulls[0].approvals[0].at = 13.2),
    `${FIRST} was applied without approval`,
  ],
  [
    'a state from a plan that was never shown',
    ({ writes }) => writes.push({ ticket: 'ticket-app-3', at: 25, lockId: 'c' }),
    'ticket-app-3 was applied without approval',
  ],
  [
    'two commands with one answer',
    ({ pulls }) => pulls[0].comments.splice(2, 0, pulls[0].comments[1]),
    '#1: "atlantis apply" got no answer',
  ],
  [
    'an answer to another kind of command',
    ({ pulls }) => (pulls[0].comments[2].body = '## Plan for 1 project'),
    '#1: "atlantis apply" got no answer',
  ],
  [
    'a command that was run twice',
    ({ audit }) => audit.push(audit[1]),
    '#1: "atlantis apply" was run 2 times',
  ],
  [
    'an apply under the lock of an open pull',
    ({ pulls }) => (pulls[0].endedAt = 30),
    '#2 applied app while #1 held it',
  ],
  [
    'a lock that is taken before it is released',
    ({ audit }) => audit.splice(3, 1),
    '#2 took ["app"] while #1 held it',
  ],
  [
    'an apply that the audit log lacks',
    ({ audit }) => audit.splice(2, 1),
    `${FIRST} was applied with no start in the audit log`,
  ],
])('finds %s', (_name, spoil, violation) => {
  const history = faultless();

  spoil(history);

  expect(findViolations(history)).toContain(violation);
});
