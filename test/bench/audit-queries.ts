import { FIRST_EVENT_AT } from './audit-seed.js';

const BIG_REPO = 'git.example.com/acme/infra-0';
const day = (n) => new Date(FIRST_EVENT_AT + n * 86_400_000).toISOString();
const list = (filter) => `audit?${new URLSearchParams(filter)}`;

/** Paths below `/api/v1`. Those that match nothing have to look at the whole log. */
export const AUDIT_QUERIES = {
  'no filter': 'audit',
  'one actor': list({ actor: 'user-7' }),
  'one project': list({ project: 'stacks/app-7' }),
  'the oldest day': list({ since: day(0), until: day(1) }),
  'a time without events': list({ until: day(-1) }),
  'two common values that never meet': list({ actor: 'planlock', action: 'apply.start' }),
  'a common actor and repository, and an unknown project': list({
    actor: 'planlock',
    repo: BIG_REPO,
    project: 'none',
  }),
  'all five filters': list({
    actor: 'user-2',
    repo: BIG_REPO,
    project: 'stacks/app-2',
    action: 'apply',
    until: day(1),
  }),
  'repositories and actions': 'audit/facets',
  'the story of the oldest apply': 'audit/applies/run-1',
};
