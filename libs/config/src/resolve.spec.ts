import { describe, expect, it } from 'vitest';
import { DEFAULT_WORKFLOW } from '#core/workflow';
import { Problems } from './problems.js';
import { readRepoConfig } from './repos/repo-config.js';
import { resolveProject, resolveRepo } from './resolve.js';

function read(text, problems = new Problems()) {
  const config = readRepoConfig(text, 'repos.yaml', problems);
  problems.throwIfAny();
  return config;
}
const resolve = (text, dir = 'prod', workspace = 'default') =>
  resolveProject(read(text), 'host/acme/infra', { dir, workspace });
const repo = (keys) => `repos: [{ id: /.*/, ${keys} }]`;
const stage = (name, steps) => `workflows: { default: { ${name}: { steps: [${steps}] } } }`;

const UNSET = {
  planRequirements: [],
  lockMode: 'on_plan',
  automerge: null,
  deleteSourceBranch: false,
  silenceComments: [],
};

describe('resolving', () => {
  it('needs one approval and gives no credentials by default', () => {
    expect(resolve('repos: []')).toEqual({
      workflow: DEFAULT_WORKFLOW,
      credentials: { plan: { env: {} }, apply: { env: {} } },
      approvals: { count: 1, onDestroy: 1, teams: [], allowSelf: false },
      hazards: {},
      policies: null,
      requireMergeable: false,
      ...UNSET,
      managedState: false,
      unverifiedApply: false,
      applyWhen: 'before_merge',
      verifyBeforeApply: false,
    });
  });

  it.each([
    ['apply_requirements: []', 0, 0],
    ['apply_requirements: null', 1, 1],
    ['apply_requirements: [mergeable]', 1, 1],
    ['apply_requirements: [], rules: [{ dir: prod, approvals: { on_destroy: 1 } }]', 0, 1],
    ['rules: [{ dir: prod, approvals: { count: 3, on_destroy: 2 } }]', 3, 3],
    ['rules: [{ dir: dev, approvals: { count: 0 } }]', 1, 1],
  ])('counts approvals for %s', (keys, count, onDestroy) => {
    expect(resolve(repo(keys)).approvals).toMatchObject({ count, onDestroy });
  });

  it('applies every matching entry and rule, and lets the last win for each key', () => {
    const text = `
repos:
  - id: /(?i)^HOST/acme//
    managed_state: true
    apply_requirements: [mergeable]
    rules:
      - dir: "**"
        credentials: { plan: { env: { USER: dev, PIN: 007 } } }
        approvals: { count: 2, teams: [a] }
  - id: host/Acme/infra
    rules:
      - dir: prod/**
        workspace: default
        unverified_apply: true
        credentials:
          plan: { env: { USER: { from_env: READER } } }
          apply: { env: { USER: { from_file: /writer } } }
        approvals: { teams: [b], allow_self: true }
  - id: host/acme/infra2
    managed_state: false`;
    expect(resolve(text)).toEqual({
      workflow: DEFAULT_WORKFLOW,
      credentials: {
        plan: { env: { USER: { fromEnv: 'READER' }, PIN: { value: '007' } } },
        apply: { env: { USER: { fromFile: '/writer' } } },
      },
      approvals: { count: 2, onDestroy: 2, teams: ['b'], allowSelf: true },
      hazards: {},
      policies: null,
      requireMergeable: true,
      ...UNSET,
      managedState: true,
      unverifiedApply: true,
      applyWhen: 'before_merge',
      verifyBeforeApply: false,
    });
    expect(resolve(text, 'production').credentials.apply.env).toEqual({});
    expect(resolve(text, 'prod', 'qa').credentials.apply.env).toEqual({});
    expect(resolve(text, 'prod', 'qa').managedState).toBe(false);
  });

  it('finds the branch pattern of a repository', () => {
    const config = read('repos: [{ id: host/a/b, branch: "/(?i)^main$/" }]');
    const { branch } = resolveRepo(config, 'host/a/b');
    expect([branch?.test('MAIN'), branch?.test('main2')]).toEqual([true, false]);
    expect(resolveRepo(config, 'host/a/c').branch).toBeNull();
  });

  it('reads every kind of step, and keeps the default for a missing stage', () => {
    const steps = `init, { plan: { extra_args: [-parallelism, 2] } }, { run: a },
      { run: { command: b, output: hide } }, { env: { name: A, value: "" } },
      { env: { name: B, command: c } }`;
    expect(resolve(stage('plan', steps)).workflow).toEqual({
      plan: [
        { kind: 'init', extraArgs: [] },
        { kind: 'plan', extraArgs: ['-parallelism', '2'] },
        { kind: 'run', command: 'a', output: 'show' },
        { kind: 'run', command: 'b', output: 'hide' },
        { kind: 'env', name: 'A', value: '' },
        { kind: 'env-command', name: 'B', command: 'c' },
      ],
      apply: DEFAULT_WORKFLOW.apply,
    });
  });

  it('lets the last rule win for each hazard', () => {
    const rules =
      '{ dir: "**", hazards: { destroy: block, replace: off } }, { dir: prod, hazards: { destroy: accept } }';
    expect(resolve(repo(`rules: [${rules}]`)).hazards).toEqual({
      destroy: 'accept',
      replace: 'off',
    });
  });

  it('uses the workflow that a repository names', () => {
    const text = `${repo('workflow: idle')}\nworkflows: { idle: { apply: { steps: [] } } }`;
    expect(resolve(text).workflow.apply).toEqual([]);
  });
});

describe('a repos.yaml with problems', () => {
  it.each([
    ['', 'The file is empty'],
    ['repos: [{ branch: /a/ }]', '`repos[0].id` is missing'],
    ['repos: [{ id: host/acme/* }]', 'takes no `*`'],
    ['repos: [{ id: "host:3000/a/b" }]', 'must not have a port'],
    ['metrics: { statsd: a }', '`metrics.statsd` is not supported yet'],
    [repo('branch: main'), 'between slashes'],
    [repo('branch: /(?=a)/'), 'not a valid RE2'],
    [repo('workflow: nope'), 'names `nope`, which does not exist'],
    [repo('apply_requirement: []'), 'Did you mean `apply_requirements`?'],
    [repo('apply_requirements: [aproved]'), 'Did you mean `approved`?'],
    [repo('apply_requirements: [null]'), 'is empty'],
    [repo('allowed_overrides: [worklow]'), 'Did you mean `workflow`?'],
    [repo('pre_workflow_hooks: [{ description: a }]'), 'run` is missing'],
    [repo('rules: [{ approvals: { count: 0 } }]'), 'dir` is missing'],
    [repo('rules: [{ dir: "!dev" }]'), 'must be a glob'],
    [repo('rules: [{ dir: a, hazards: { destroy: blok } }]'), 'Did you mean `block`?'],
    [repo('rules: [{ dir: a, hazards: { destory: block } }]'), 'Did you mean `destroy`?'],
    [repo('rules: [{ dir: a, approvals: { count: -1 } }]'), 'whole number'],
    [repo('rules: [{ dir: a, credentials: { plan: { aws: {} } } }]'), 'role_arn` is missing'],
    [repo('rules: [{ dir: a, credentials: { plan: { env: { A: {} } } } }]'), 'needs either'],
    [stage('plan', 'apply'), 'would apply before any approval'],
    [stage('plan', 'import'), 'belongs in the `import` stage'],
    [stage('plan', 'policy_check'), 'belongs in the `policy_check` stage'],
    [stage('apply', 'fmt'), 'belongs in the `plan` stage'],
    [stage('policy_check', 'init'), 'cannot run in this stage'],
    [stage('policy_check', '{ run: tofu show $PLANFILE }'), '`$SHOWFILE` holds the plan'],
    [stage('plan', '{ run: a, env: b }'), 'must have one key'],
    [stage('plan', '{ run: { command: a, shellArgs: -ec } }'), 'needs `shell` beside it'],
    [stage('plan', '{ env: { name: A, value: a, command: b } }'), 'needs either'],
  ])('refuses %j', (text, expected) => {
    expect(() => read(text)).toThrow(expected);
  });

  it('warns that an apply does not run `init` again', () => {
    const problems = new Problems();
    read(stage('apply', 'init, apply'), problems);
    expect(problems.warnings).toEqual([expect.stringContaining('steps[0]` is skipped')]);
  });

  it('warns of a key whose value is what Planlock does anyway', () => {
    const problems = new Problems();
    read('external_stores: { plan_store: { type: s3 } }', problems);
    expect(problems.warnings).toEqual([
      'repos.yaml:1: `external_stores` has no effect: plans are sealed and kept in `--artifact-store`.',
    ]);
  });
});
