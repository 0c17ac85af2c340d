import { describe, expect, it } from 'vitest';
import { startAuditApi } from '../../../../test/support/audit-api.js';

const pull = { repo: 'host/a', pull: 1 };
const first = { ...pull, dir: 'prod', commit: 'c1', plan: 'p1' };
const second = { ...pull, dir: 'prod', commit: 'c2', plan: 'p2' };
const apply = { ...second, run: 'r2' };

const HISTORY = [
  { action: 'pull.open', actor: 'alice', subject: pull, details: { author: 'alice' } },
  { action: 'pull.open', subject: { ...pull, pull: 2 }, details: { author: 'erin' } },
  { action: 'plan.request', subject: first },
  { action: 'approval.give', actor: 'bob', subject: first },
  { action: 'approval.give', actor: 'erin', subject: { ...first, dir: 'dev', plan: 'other' } },
  { action: 'pull.push', subject: pull, details: { author: 'alice' } },
  { action: 'plan.request', actor: 'dave', subject: second },
  { action: 'approval.carry-over', subject: second, details: { approver: 'bob', fromPlan: 'p1' } },
  { action: 'apply.start', actor: 'erin', outcome: 'refused', subject: { ...second, run: 'r1' } },
  {
    action: 'apply.start',
    actor: 'carol',
    subject: apply,
    details: { author: 'alice', pushers: ['alice', 'dave'], approvers: ['bob'] },
  },
];

async function storyOf(run, ...later) {
  const { json, record } = await startAuditApi();
  await record(...HISTORY, ...later);
  const story = await json(`audit/applies/${run}`);
  return { ...story, events: story.events.map(({ seq }) => seq) };
}

describe('the story of an apply', () => {
  it('names who pushed, planned, approved and applied, with the review that carried over', async () => {
    const finish = { action: 'apply.finish', outcome: 'applied', subject: apply };

    expect(await storyOf('r2', finish, { action: 'pull.merge', subject: pull })).toEqual({
      subject: apply,
      author: 'alice',
      pushers: ['alice', 'dave'],
      plannedBy: 'dave',
      approvers: ['bob'],
      accepted: [],
      policies: [],
      appliedBy: 'carol',
      outcome: 'applied',
      events: [1, 4, 6, 7, 8, 9, 10, 11],
    });
  });

  it('names who accepted each hazard, and the owners who approved a policy on an earlier plan', async () => {
    const third = { ...second, plan: 'p3' };
    const policies = [{ set: 'tags', outcome: 'failed', approvers: ['olga'] }];
    const accepting = {
      action: 'approval.give',
      subject: third,
      details: { accepts: ['data-loss'] },
    };
    const owning = { action: 'policy.approve', actor: 'olga', details: { set: 'tags' } };

    const story = await storyOf(
      'r3',
      { ...owning, subject: second },
      { ...owning, subject: { ...second, dir: 'dev', plan: 'other' } },
      { ...accepting, actor: 'bob' },
      { ...accepting, actor: 'discounted' },
      { ...accepting, actor: 'erin', details: { accepts: [] } },
      {
        action: 'apply.start',
        subject: { ...third, run: 'r3' },
        details: { approvers: ['bob', 'erin'], accepted: ['data-loss'], policies },
      },
    );

    expect(story).toMatchObject({
      accepted: [{ name: 'data-loss', by: ['bob'] }],
      policies,
      events: [1, 6, 11, 13, 14, 15, 16],
    });
  });

  it('has no outcome while the apply runs', async () => {
    expect(await storyOf('r2')).toMatchObject({ outcome: null });
  });

  it('tells a lost apply as unknown, until its result arrives', async () => {
    const lost = { action: 'run.lose', outcome: 'unknown', subject: apply };
    const late = { action: 'apply.finish', outcome: 'failed', subject: apply };

    expect(await storyOf('r2', lost)).toMatchObject({ outcome: 'unknown' });
    expect(await storyOf('r2', lost, late)).toMatchObject({ outcome: 'failed' });
  });

  it('tells a refused apply without the later one', async () => {
    expect(await storyOf('r1')).toMatchObject({
      author: 'alice',
      approvers: [],
      appliedBy: 'erin',
      outcome: 'refused',
      events: [1, 4, 6, 7, 8, 9],
    });
  });

  it('has none for a run that is no apply', async () => {
    const { get, record } = await startAuditApi();
    await record({ action: 'plan.finish', subject: apply });

    await get('audit/applies/r2').expect(404);
  });
});
