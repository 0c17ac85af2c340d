import { describe, expect, it } from 'vitest';
import { toHistory } from './convert.js';
import { findObstacles } from './merge-obstacles.js';
import { toReviews } from './reviews.js';
import { isAuthentic } from './signature.js';
import { readWebhook } from './webhook.js';

const [bob, bot] = [
  { id: 1, username: 'bob' },
  { id: 2, username: 'bot' },
];
const note = (second, body, author = bob, system = true) => ({
  id: second,
  author,
  body,
  system,
  created_at: second * 1000,
  updated_at: second * 1000,
});
const version = (second, sha) => ({ id: second, head_commit_sha: sha, created_at: second * 1000 });

describe('an approval whose note is written at second 100', () => {
  const approval = note(100, 'approved this merge request');
  const read = ({ at, notes = [], versions = [] }) =>
    toReviews({
      notes: [...notes, approval],
      versions: [version(1, 'first'), ...versions],
      approvals: [{ user: bob, approved_at: at && at * 1000 }],
      reviewers: [],
      writerIds: [bob.id],
      botUser: 'bot',
    });
  const plan = (second) => ({ notes: [note(second, 'A plan', bot, false)] });

  it.each([
    ['stays with its head after a push', { at: 99, versions: [version(101, 'next')] }, 'first'],
    ['is for the head at the click', { at: 99, versions: [version(98, 'next')] }, 'next'],
    ['is for no head if a push overtook it', { at: 60, versions: [version(70, 'next')] }, null],
    ['is for no head if a plan overtook it', { at: 60, ...plan(70) }, null],
    ['counts just after a plan', { at: 99, ...plan(98) }, 'first'],
    ['is in doubt just after a plan if GitLab gives no time', plan(98), null],
    ['counts well after a plan if GitLab gives no time', plan(80), 'first'],
  ])('%s', (_what, facts, commitSha) => {
    expect(read(facts)).toMatchObject([{ id: 100, commitSha, standing: 'stands' }]);
  });

  it('is not revived by a later approval', () => {
    expect(read({ at: 200 })).toMatchObject([{ standing: 'dismissed' }]);
  });

  it('is the only review, though someone typed the same words', () => {
    expect(read({ at: 99, notes: [note(50, approval.body, bob, false)] })).toHaveLength(1);
  });
});

it("reads a push from its note's own link, not from a commit's title", () => {
  const link = (id) =>
    `[Compare with previous version](/a/b/-/merge_requests/1/diffs?diff_id=${id}&start_sha=f)`;
  const notes = [note(9, `added 1 commit\n\n<ul><li>f - ${link(1)}</li></ul>\n\n${link(2)}`)];

  const { pushes } = toHistory(notes, [], [version(1, 'first'), version(2, 'next')]);

  expect(pushes).toEqual([{ user: 'bob', sha: 'next' }]);
});

describe('merge obstacles', () => {
  const clear = { draft: false, has_conflicts: false, blocking_discussions_resolved: true };
  const job = (id, name, status, allow_failure = false) => ({ id, name, status, allow_failure });
  const find = (state, facts = {}) =>
    findObstacles(
      {
        project: { merge_method: 'ff', only_allow_merge_if_pipeline_succeeds: true },
        state: { ...clear, detailed_merge_status: 'ci_still_running', ...state },
        approvalsLeft: 0,
        reviews: [],
        statuses: [job(1, 'atlantis/apply', 'running')],
        ...facts,
      },
      (name) => name.startsWith('atlantis/'),
    );

  it('asks for no rebase where a merge train does it', () => {
    const trains = { merge_trains_enabled: true, merge_pipelines_enabled: true };
    const project = { merge_method: 'ff', ...trains };

    expect(find({ diverged_commits_count: 1 }, { project })).toEqual([]);
  });

  it('finds what our own running status hides', () => {
    const state = {
      has_conflicts: true,
      blocking_discussions_resolved: false,
      diverged_commits_count: 1,
    };

    expect(find({})).toEqual([]);
    expect(find(state, { approvalsLeft: 1 })).toEqual([
      { kind: 'conflict' },
      { kind: 'outdated' },
      { kind: 'reviews-missing' },
      { kind: 'forge-says', state: 'discussions_not_resolved' },
    ]);
  });

  it('goes by the last try of each job', () => {
    const statuses = [
      job(3, 'retried', 'success'),
      job(2, 'retried', 'failed'),
      job(4, 'lint', 'failed', true),
      job(5, 'gate', 'manual'),
    ];

    expect(find({}, { statuses })).toEqual([{ kind: 'check', context: 'gate' }]);
  });

  it.each(['checking', 'locked_paths', 'a_future_reason'])('blocks on %s', (state) => {
    expect(find({ detailed_merge_status: state })).toEqual([{ kind: 'forge-says', state }]);
  });
});

describe('webhooks', () => {
  it("reads a note with a secret token and GitLab's older times", () => {
    const payload = {
      object_kind: 'note',
      user: bob,
      project: { path_with_namespace: 'a/b/c', web_url: 'https://gitlab.example.com/a/b/c' },
      merge_request: { iid: 3 },
      object_attributes: {
        id: 7,
        note: 'Hi',
        system: false,
        created_at: '2026-05-17 18:08:09 UTC',
      },
    };
    const read = (token, secret = 's3cret') =>
      readWebhook(
        {
          headers: { 'x-gitlab-event': 'Note Hook', 'x-gitlab-token': token },
          body: Buffer.from(JSON.stringify(payload)),
        },
        secret,
      );

    expect(read('s3cret')).toMatchObject({
      event: { repo: 'a/b/c', number: 3, comment: { createdAt: Date.UTC(2026, 4, 17, 18, 8, 9) } },
    });
    const refused = [
      read('other'),
      read(undefined),
      read('', ''),
      read('whsec_YQ==', 'whsec_YQ=='),
    ];
    expect(refused.map(({ outcome }) => outcome)).toEqual(Array(4).fill('bad-signature'));
  });

  it('accepts the test vector of Standard Webhooks among several signatures', () => {
    const headers = {
      'webhook-id': 'msg_p5jXN8AQM9LWM0D4loKWxJek',
      'webhook-timestamp': '1614265330',
      'webhook-signature': 'v1,b2xk v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
    };
    const body = Buffer.from('{"test": 2432232314}');

    expect(isAuthentic({ headers, body }, 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw')).toBe(true);
  });
});
