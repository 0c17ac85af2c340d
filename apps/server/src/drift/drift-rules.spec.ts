import { describe, expect, it } from 'vitest';
import { driftSlackMessage } from '../notifications/drift-payloads.js';
import { issueText } from './issue-text.js';
import { checksInTheWay, roomForChecks } from './pool-rules.js';
import { nextDue } from './schedule.js';
import { judge, newsDigest } from './verdict.js';

const known = (text) => ({ kind: 'known', text });
const finding = (cause, actual = '2', address = 'a.b') => ({
  address,
  cause,
  gone: false,
  action: 'update',
  follows: null,
  pull: null,
  attributes: [{ path: 'v', recorded: known('1'), actual: known(actual), configured: known('1') }],
  attributesOmitted: 0,
});

describe('the schedule', () => {
  const nightly = { cron: '15 3 * * *', timeZone: 'Europe/Berlin', jitterMs: 0 };
  const due = (schedule, now, key = 'a') => nextDue(schedule, key, Date.parse(now));

  it('keeps to local time when the clocks change', () => {
    const times = ['2026-03-28T00:00Z', '2026-03-28T12:00Z'].map((now) => due(nightly, now));

    expect(times).toEqual(['2026-03-28T02:15Z', '2026-03-29T01:15Z'].map(Date.parse));
  });

  it('spreads projects over the jitter, each always by the same amount', () => {
    const schedule = { ...nightly, jitterMs: 3_600_000 };
    const start = Date.parse('2026-01-01T02:15Z');
    const times = ['a', 'b', 'c'].map((key) => due(schedule, '2026-01-01T02:15:00.001Z', key));

    expect(new Set(times).size).toBe(3);
    expect(times.filter((time) => time < start || time > start + 3_600_000)).toEqual([]);
    expect(nextDue(schedule, 'a', times[0])).toBe(times[0] + 24 * 3_600_000);
  });
});

it.each([
  [{ slots: 16, waiting: 0, running: 0, checks: 1 }, 3, 0],
  [{ slots: 16, waiting: 0, running: 15, checks: 0 }, 1, 0],
  [{ slots: 16, waiting: 1, running: 0, checks: 2 }, 0, 0],
  [{ slots: 16, waiting: 3, running: 11, checks: 4 }, 0, 2],
  [{ slots: 1, waiting: 0, running: 0, checks: 0 }, 1, 0],
  [{ slots: 1, waiting: 1, running: 0, checks: 1 }, 0, 1],
  [{ slots: 0, waiting: 0, running: 0, checks: 0 }, 0, 0],
  [{ slots: 0, waiting: 0, running: 0, checks: 2 }, 0, 2],
])('in the pool %j, %i checks may start and %i give way', (pool, room, inTheWay) => {
  expect([roomForChecks(pool), checksInTheWay(pool)]).toEqual([room, inTheWay]);
});

describe('the verdict', () => {
  const plain = { outcome: 'no-changes', review: { drift: [] }, state: { throwAway: false } };
  const statusOf = (result, raced = false) =>
    judge({ result: { ...plain, ...result }, raced, applied: [] }).status;

  it('goes by the findings, not by the exit code', () => {
    expect(statusOf({})).toBe('clean');
    expect(statusOf({ review: { drift: [finding('unrecorded')] } })).toBe('differs');
  });

  it('is not clean for a plan that could not see', () => {
    expect(statusOf({}, true)).toBe('inconclusive');
    const blind = [
      { review: {} },
      { state: { throwAway: true } },
      { createsWorkspace: true },
      { mocked: ['vpc'] },
    ];
    expect(blind.map((result) => statusOf(result))).toEqual(blind.map(() => 'failed'));
  });

  it('is news for another hand-made value, but not for one that moves by itself', () => {
    const digest = (...findings) => newsDigest({ status: 'differs', findings });

    expect(digest(finding('outside', '2'))).not.toBe(digest(finding('outside', '3')));
    expect(digest(finding('unrecorded', '2'))).toBe(digest(finding('unrecorded', '3')));
    expect(digest(finding('unrecorded'))).not.toBeNull();
    expect(digest(finding('open-pull'))).toBeNull();
  });
});

it('lets no address mention anyone on Slack, and counts what it leaves out', () => {
  const { attachments } = driftSlackMessage(
    {
      repoId: 'host/acme/infra',
      project: { dir: 'app', workspace: 'default', name: null },
      status: 'drifted',
      url: 'https://planlock.example/p',
      failure: null,
      counts: { outside: 3, unapplied: 0, unrecorded: 0, openPull: 0 },
      findings: [{ address: 'a.b["<!channel>"]', cause: 'outside', attributes: ['size'] }],
    },
    'drift',
  );

  expect(attachments).toMatchObject([
    {
      text: 'Drift in <https://planlock.example/p|acme/infra app/default>',
      fields: [
        { title: 'Changed outside Terraform', value: 'a.b["&lt;!channel&gt;"] (size)\nand 2 more' },
      ],
    },
  ]);
});

it('fits any number of findings in an issue', () => {
  const findings = ['outside', 'unapplied', 'unrecorded', 'open-pull'].flatMap((cause) =>
    Array.from({ length: 500 }, () => finding(cause, 'v'.repeat(4000), 'a'.repeat(4000))),
  );

  const { body } = issueText({ projectKey: 'k', project: null, failure: null }, findings);

  expect(body.length).toBeLessThan(65_536);
  expect(body).toContain('and 490 more');
});
