import { expect, it } from 'vitest';
import { whatItWants } from './inbox-rules.js';

const hazards = { 'data-loss': { count: 1, addresses: ['aws_s3_bucket.logs'] } };
const blocked = { hazards, severities: { 'data-loss': 'block' } };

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
  ['its approver, who has not accepted a hazard', 'bob', ['bob'], { hazards }, 'to-approve'],
  ['its author, while a hazard is not accepted', 'alice', ['bob'], { hazards }, null],
  ['its author, who may accept alone', 'alice', [], { hazards, required: 0 }, 'to-approve'],
  ['its author, once accepted', 'alice', ['bob'], { hazards, accepts: ['data-loss'] }, 'to-apply'],
  ['a reviewer, if a hazard blocks it', 'bob', [], blocked, null],
  ['its author, while a policy objects', 'alice', ['bob'], { policiesObject: true }, null],
])('what a plan wants of %s', (_, user, approvers, more: any, wanted) => {
  const { required = 1, allowSelf = false, preview = false, accepts = [] } = more;
  const facts = {
    user,
    author: 'alice',
    approvals: approvers.map((name) => ({ user: name, accepts })),
    policy: { required, allowSelf, teams: [] },
    plan: { preview, hazards: more.hazards ?? {} },
    severities: more.severities ?? {},
    policiesObject: more.policiesObject ?? false,
  };

  expect(whatItWants(facts)).toBe(wanted);
});
