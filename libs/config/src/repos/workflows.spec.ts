import { expect, it } from 'vitest';
import { Problems } from '../problems.js';
import { resolveHooks } from '../resolve-hooks.js';
import { readRepoConfig } from './repo-config.js';

function read(text, problems = new Problems()) {
  const config = readRepoConfig(text, 'repos.yaml', problems);
  problems.throwIfAny();
  return config;
}

const planning = (step) => `workflows: { default: { plan: { steps: [${step}] } } }`;

it.each([
  [
    '{ run: { command: a, shell: sh, shellArgs: -c, output: [show] } }',
    { kind: 'run', command: 'a', output: 'show' },
  ],
  [
    '{ run: { command: a, output: [strip_refreshing, { filter_regex: a/b }, hide] } }',
    { kind: 'run', command: 'a', output: 'hide', filters: ['strip_refreshing', { regex: 'a/b' }] },
  ],
  [
    '{ env: { name: A, command: a, shell: bash, shellArgs: -e  -c } }',
    { kind: 'env-command', name: 'A', command: 'a', shell: ['bash', '-e', '-c'] },
  ],
  ['{ multienv: a }', { kind: 'multienv', command: 'a', output: 'hide' }],
])('reads %s', (step, expected) => {
  expect(read(planning(step)).defaultWorkflow.plan).toStrictEqual([expected]);
});

it.each(['TF_DATA_DIR', 'TF_PLUGIN_CACHE_DIR'])(
  'skips a step that sets %s, and says so',
  (name) => {
    const problems = new Problems();
    const config = read(planning(`{ env: { name: ${name}, command: echo a } }, plan`), problems);
    expect(config.defaultWorkflow.plan).toEqual([{ kind: 'plan', extraArgs: [] }]);
    expect(problems.warnings).toEqual([expect.stringContaining('is skipped')]);
  },
);

const checking = (run) =>
  JSON.stringify({ workflows: { default: { policy_check: { steps: [{ run }] } } } });

it.each([
  'terragrunt show -json $PLANFILE > $SHOWFILE',
  'terraform${ATLANTIS_TERRAFORM_VERSION} show -no-color -json "${PLANFILE}" >"$SHOWFILE"\n',
])('takes %j in the policy stage for `show`, but nothing after it', (command) => {
  const { policyCheck } = read(checking(command)).defaultWorkflow;
  expect(policyCheck).toEqual([{ kind: 'show', extraArgs: [] }]);
  expect(() => read(checking(`${command} && ./check.sh`))).toThrow('uses `$PLANFILE`');
});

it('tells an empty stage from a missing one', () => {
  const { defaultWorkflow } = read(
    'workflows: { default: { apply: { steps: [] }, state_rm: { steps: [state_rm] } } }',
  );
  expect(defaultWorkflow).toMatchObject({ apply: [], stateRm: [{ kind: 'state_rm' }] });
  expect(defaultWorkflow).not.toHaveProperty('import');
});

it.each([
  [planning('{ run: { command: a, output: [{ filter_regex: "(?=a)" }] } }'), 'not a valid RE2'],
  [planning('{ env: { name: A, value: a, shell: bash } }'), 'needs `command`'],
  ['workflows: { a: { import: { steps: [apply] } } }', 'belongs in the `apply` stage'],
  [
    'repos: [{ id: /a/, pre_workflow_hooks: [{ run: a, commands: aply }] }]',
    'Did you mean `apply`?',
  ],
])('refuses %s', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

it('joins the hooks of all entries, and numbers them before it chooses by command', () => {
  const problems = new Problems();
  const config = read(
    `repos:
      - { id: /.*/, pre_workflow_hooks: [{ run: a, commands: "apply, unlock" }] }
      - { id: /other/, pre_workflow_hooks: [{ run: b }] }
      - { id: /infra/, branch: /main/, pre_workflow_hooks: [{ run: c }], post_workflow_hooks: [{ run: d }] }`,
    problems,
  );
  const hooks = (when, baseBranch) =>
    resolveHooks(config, { repoId: 'host/acme/infra', baseBranch }, { when, command: 'plan' });
  expect(hooks('pre', 'dev')).toEqual([{ command: 'c', description: 'Pre workflow hook #1' }]);
  expect([hooks('post', 'dev').length, hooks('post', 'main').length]).toEqual([0, 1]);
  expect(problems.warnings).toEqual([expect.stringContaining('no effect for `unlock`')]);
});
