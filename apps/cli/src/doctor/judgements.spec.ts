import { expect, it } from 'vitest';
import type { Hook } from '#forge/inspector';
import { DAY_MS, splitRemedy, unchecked } from './finding.js';
import { chooseRepositories } from './forge/choose-repositories.js';
import { judgeBranch } from './forge/judge-branch.js';
import { judgeDeliveries, judgeHooks } from './forge/judge-webhook.js';
import { judgeEngines, judgeWorkers } from './machine-checks.js';
import { formatReport, hasFailure } from './report.js';
import { judgeKeyMode } from './stored-data-checks.js';

const NOW = 100 * DAY_MS;
const URL = 'https://planlock.example.test/base';
const outcomes = (verdicts) => verdicts.map(({ outcome }) => outcome);

const hook = (changes: Partial<Hook> = {}): Hook => ({
  url: `${URL}/events`,
  isActive: true,
  missingEvents: [],
  branchFilter: null,
  verifiesTls: true,
  hasUsableFormat: true,
  deliveries: null,
  ...changes,
});

const judge = (hooks: Hook[], { hidden = [], publicUrl = URL, arrivals = [] }: any = {}) =>
  judgeHooks({ hooks, hidden }, { publicUrl, arrivals, now: NOW });

it('lets two hooks share the events, but not an inactive one', () => {
  const [a, b] = [hook({ missingEvents: ['push'] }), hook({ missingEvents: ['comment'] })];

  expect(outcomes(judge([a, b]))).toEqual(['ok']);
  expect(outcomes(judge([a, { ...b, isActive: false }]))).toEqual(['failure']);
});

it('fails for a missing hook only if none can be hidden, and none has arrived', () => {
  const elsewhere = hook({ url: 'https://old.example.test/events' });

  expect(outcomes(judge([elsewhere]))).toEqual(['failure']);
  expect(outcomes(judge([], { hidden: ['its owner'] }))).toEqual(['unchecked']);
  expect(outcomes(judge([elsewhere], { hidden: ['its owner'] }))).toEqual(['warning']);
  expect(outcomes(judge([], { arrivals: [{ kind: 'pull', at: NOW }] }))).toEqual(['warning']);
  expect(outcomes(judge([elsewhere], { publicUrl: null }))).toEqual(['unchecked']);
});

it("shows no secret from a hook's address", () => {
  const urls = ['https://u:hidden@old.example.test/events?t=hidden', 'https://chat.test/hidden'];

  const [{ message }] = judge(urls.map((url) => hook({ url })));

  expect(message).toContain('https://old.example.test/events');
  expect(message).not.toContain('hidden');
});

it('warns of deliveries that failed lately, and of a long silence', () => {
  const sent = (ago: number) => [
    hook({
      deliveries: [
        { at: NOW, status: 200 },
        { at: NOW - ago, status: 502 },
      ],
    }),
  ];
  const arrived = (ago: number) => [{ kind: 'pull' as const, at: NOW - ago }];

  expect(judgeDeliveries(sent(1), null, NOW).outcome).toBe('warning');
  expect(judgeDeliveries(sent(2 * DAY_MS), null, NOW).outcome).toBe('ok');
  expect(judgeDeliveries([], arrived(DAY_MS), NOW).outcome).toBe('ok');
  expect(judgeDeliveries([], arrived(8 * DAY_MS), NOW).outcome).toBe('warning');
});

it('finds required statuses that the server would not set', () => {
  const facts: any = {
    isProtected: true,
    requiresStatus: true,
    requiredContexts: ['ci/apply', 'ci/policy_check', 'other/plan: a'],
    concerns: [{ kind: 'bot-cannot-merge' }, { kind: 'unjudged', rule: 'update' }],
    unseen: [],
  };
  const needs = { automerge: false, mergeable: false };
  const context = {
    branch: 'main',
    statusName: 'ci',
    needs,
    checksPolicies: true,
    silencesStatuses: false,
  };

  expect(outcomes(judgeBranch(facts, context))).toEqual(['ok']);
  expect(
    outcomes(judgeBranch(facts, { ...context, checksPolicies: false, silencesStatuses: true })),
  ).toEqual(['ok', 'failure', 'warning']);
});

it('chooses the served repositories that it knows of, or those named', () => {
  const settings: any = {
    forges: [{ baseUrl: 'https://git.test' }],
    repoAllowlist: ['git.test/a/one', 'git.test/b/*', '!git.test/b/no', 'else.test/a/b'],
    repoConfig: { repos: [{ id: 'git.test/b/two' }] },
  };
  const many = Array.from({ length: 30 }, (_, index) => `git.test/b/r${index}`);

  const known = chooseRepositories(settings, [], ['git.test/b/no', 'git.test/B/two']);
  const named = chooseRepositories(settings, ['GIT.test/b/x', 'https://t0ken@git.test/b/x'], []);

  expect(known.ids).toEqual(['git.test/a/one', 'git.test/B/two']);
  expect(outcomes(known.verdicts)).toEqual(['failure', 'unchecked']);
  expect(named).toMatchObject({ ids: ['git.test/b/x'], verdicts: [{ outcome: 'failure' }] });
  expect(JSON.stringify(named)).not.toContain('t0ken');
  expect(chooseRepositories(settings, [], many).verdicts.at(-1)?.message).toContain('r29');
  expect(chooseRepositories(settings, many, []).ids).toHaveLength(30);
});

it('judges the key file by who else can reach it', () => {
  const modes = [0o600, 0o400, 0o440, 0o620, 0o604].map((mode) =>
    outcomes(judgeKeyMode('k', mode, true)),
  );

  expect(modes).toEqual([[], [], ['warning'], ['failure'], ['failure']]);
  expect(outcomes(judgeKeyMode('mounted', 0o644, false))).toEqual(['warning']);
});

it('passes neither an old engine, nor one yet to be downloaded, nor a silent worker', () => {
  const node = (role, seenAt): any => ({ role, seenAt, leftAt: null, engines: [] });
  const settings = { workerTokens: { plan: ['p'], apply: ['a'] }, leaseTimeoutMs: 1000 };

  const engines = judgeEngines([{ name: 'terraform', version: '0.13.0' }], '1.9.0');
  const workers = judgeWorkers(settings, [node('plan', NOW), node('apply', 0)], NOW);

  expect(outcomes(engines)).toEqual(['warning', 'unchecked']);
  expect(outcomes(workers)).toEqual(['ok', 'warning']);
});

it('counts what could not be checked apart, and prints no control character', () => {
  const findings = [{ check: 'key' as const, subject: null, ...unchecked('A\u001b[2J') }];

  expect(formatReport(findings, 'text')).toMatch(/could not check +key +A \[2J\n\n.*Ok: 0\./);
  expect(JSON.parse(formatReport(findings, 'json')).summary).toMatchObject({ ok: 0, unchecked: 1 });
  expect(hasFailure(findings)).toBe(false);
});

it('splits an error after its cause', () => {
  expect(splitRemedy('No (a. B). Do it. Now.', 'x')).toEqual(['No (a. B).', 'Do it. Now.']);
  expect(splitRemedy('No.', 'x')).toEqual(['No.', 'x']);
});
