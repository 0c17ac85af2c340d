import { expect, it } from 'vitest';
import { judgeFiles, judgeStandings, type CommitFacts } from './verdict.js';

const pull = (state: 'pending' | 'success', isBusy = false) => ({
  number: 2,
  isBusy,
  statuses: [{ context: 'atlantis/apply', state, description: 'As it is' }],
});
const judge = (facts: Partial<CommitFacts>) =>
  judgeStandings({ ahead: [], keepsFailed: false, pulls: [pull('success')], ...facts });

it('waits for a pull that is at work, and fails one whose pending status waits for a person', () => {
  expect(judge({})).toBeNull();
  expect(judge({ pulls: [pull('pending', true)] })).toMatchObject({ state: 'pending', pull: 2 });
  expect(judge({ pulls: [pull('pending')] })).toMatchObject({ problems: [{ kind: 'status' }] });
});

it('does not judge a commit before the one ahead of it', () => {
  const ahead = [{ number: 1, verdict: { state: 'pending', waitsFor: 'rebuild' } as const }];

  expect(judge({ ahead })).toEqual({ state: 'pending', waitsFor: 'pull', pull: 1 });
});

it('puts off a failure, and only that, while the commit may be replaced', () => {
  const problems = [{ kind: 'generated-files', pull: 2 } as const];

  expect(judgeFiles({ projects: 1, problems: [] }, true).state).toBe('success');
  expect(judgeFiles({ projects: 1, problems }, true).state).toBe('pending');
  expect(judgeFiles({ projects: 1, problems }, false)).toEqual({ state: 'failure', problems });
});
