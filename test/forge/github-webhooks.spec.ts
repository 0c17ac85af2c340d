import { createHmac } from 'node:crypto';
import { createRequire } from 'node:module';
import { expect, it } from 'vitest';
import { readWebhook } from '#forge/github/webhook';

const DEFINITIONS = createRequire(import.meta.url)('@octokit/webhooks-examples');

function read(name, payload): any {
  const body = Buffer.from(JSON.stringify(payload));
  const signature = `sha256=${createHmac('sha256', 'secret').update(body).digest('hex')}`;
  const headers = { 'x-github-event': name, 'x-hub-signature-256': signature };
  return readWebhook({ headers, body }, 'secret');
}

function expectedEvent(name, { action, issue, comment, pull_request: pull, ref, ref_type }) {
  if (name === 'merge_group') return { kind: 'queue', branch: 'main' };
  if (name === 'push' && ref.startsWith('refs/heads/'))
    return { kind: 'branch', branch: ref.slice(11) };
  if (name === 'delete' && ref_type === 'branch') return { kind: 'branch', push: null };
  if (name === 'issue_comment' && issue.pull_request) {
    return action === 'created'
      ? { kind: 'comment', comment: { id: comment.id, body: comment.body } }
      : { kind: 'pull', number: issue.number };
  }
  if (!name.startsWith('pull_request')) return null;
  const push = ['opened', 'synchronize'].includes(action) ? { sha: pull.head.sha } : null;
  return { kind: 'pull', number: pull.number, push };
}

it("reads or ignores each of GitHub's example payloads, and finds none malformed", () => {
  const kinds = new Set();
  for (const { name, examples } of DEFINITIONS) {
    for (const payload of examples) {
      const event = expectedEvent(name, payload);
      const expected = event
        ? { outcome: 'event', event: { ...event, repo: payload.repository.full_name } }
        : { outcome: 'ignored' };

      expect(read(name, payload), `${name} ${payload.action}`).toMatchObject(expected);
      kinds.add(event?.kind);
    }
  }
  expect([...kinds]).toEqual(expect.arrayContaining(['pull', 'branch', 'queue', undefined]));
});

it('reads the example comments as commands once they are on a pull', () => {
  const { examples } = DEFINITIONS.find(({ name }) => name === 'issue_comment');
  const created = examples.filter(({ action }) => action === 'created');

  const comments = created.map(
    (one) =>
      read('issue_comment', { ...one, issue: { ...one.issue, pull_request: {} } }).event.comment,
  );

  expect(comments.length).toBeGreaterThan(0);
  expect(comments).toMatchObject(
    created.map(({ comment }) => ({ author: comment.user.login, body: comment.body })),
  );
});
