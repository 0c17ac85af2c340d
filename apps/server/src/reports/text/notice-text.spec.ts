import { expect, it } from 'vitest';
import { sayWith } from './markdown.js';
import { noticeText } from './notice-text.js';

function replyToApproval(required) {
  const project = { dir: 'app', workspace: 'default', name: null };
  const answers = [{ project, outcome: 'approved', required, accepted: [] }];
  return noticeText({ kind: 'approval', user: 'bob', answers }, sayWith('atlantis'));
}

it('does not send the first of two approvers straight to apply', () => {
  expect(replyToApproval(1)).toContain('**Next:** comment `atlantis apply`.');
  expect(replyToApproval(2)).toContain('**Next:** once enough people have approved, comment');
});
