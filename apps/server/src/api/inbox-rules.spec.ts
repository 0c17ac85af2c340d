import { expect, it } from 'vitest';
import { whatItWants } from './inbox-rules.js';

it.each([
  ['a reviewer', 'bob', [], {}, 'to-approve'],
  ['its author', 'alice', [], {}, null],
  ['a reviewer, after only the author approved', 'bob', ['alice'], {}, 'to-approve'],
  ['its author, who may approve', 'alice', [], { allowSelf: true }, 'to-approve'],
  ['the first of two approvers', 'bob', ['bob'], { required: 2 }, null],
  ['its author, once approved', 'alice', ['bob'], {}, 'to-apply'],
  ['its approver', 'bob', ['bob'], {}, 'to-apply'],
  ['a bystander, once approved', 'carol', ['bob'], {}, null],
  ['its author, if it needs no approval', 'alice', [], { required: 0 }, 'to-apply'],
  ['its author, if it is a preview', 'alice', ['bob'], { preview: true }, null],
])('what a plan wants of %s', (_, user, approvers, { preview = false, ...rule }, wanted) => {
  const policy = { required: 1, allowSelf: false, teams: [], ...rule };

  expect(whatItWants({ user, author: 'alice', approvers, policy, preview })).toBe(wanted);
});
