import { describe, expect, it } from 'vitest';
import { PROTOCOL_VERSION } from '#core/worker-protocol';
import { leaderOf, newestPlanWorker, whyNotAdmitted } from './fleet-rules.js';

const moment = { now: 1000, leaseTimeoutMs: 100 };
const node = (id, role, startedAt, more = {}) => ({
  id,
  role,
  startedAt,
  seenAt: 950,
  leftAt: null,
  ...more,
});

it('leads with the oldest server that is neither silent nor gone', () => {
  const nodes = [
    node('young', 'server', 5),
    node('old', 'server', 4),
    node('worker', 'plan', 3),
    node('silent', 'server', 2, { seenAt: 899 }),
    node('gone', 'server', 1, { leftAt: 960 }),
  ];

  expect(leaderOf(nodes, moment).id).toBe('old');
});

it("takes the newest live plan worker's engines, and remembers them when none is left", () => {
  const gone = node('gone', 'plan', 3, { leftAt: 960 });
  const others = [node('old', 'plan', 1), node('new', 'plan', 2), node('apply', 'apply', 4)];

  expect(newestPlanWorker([gone, ...others], moment).id).toBe('new');
  expect(newestPlanWorker([gone], moment).id).toBe('gone');
});

describe('a worker', () => {
  const worker = { protocol: PROTOCOL_VERSION, sandbox: 'bubblewrap', passEnv: [] };
  const strict = { sandbox: 'bubblewrap', passEnv: [] };

  it.each([
    [{ sandbox: 'none' }, '--sandbox=none'],
    [{ passEnv: ['AWS_*'] }, '--pass-env=AWS_*'],
  ])('with %o is admitted only by servers that show it on plans', (lax, flag) => {
    expect(whyNotAdmitted({ ...worker, ...lax }, strict)).toContain(flag);
    expect(whyNotAdmitted({ ...worker, ...lax }, { ...strict, ...lax })).toBeNull();
    expect(whyNotAdmitted(worker, { ...strict, ...lax })).toBeNull();
  });

  it('of another protocol is refused', () => {
    expect(whyNotAdmitted({ ...worker, protocol: 0 }, strict)).toContain('same release');
  });
});
