import { expect, it } from 'vitest';
import {
  checkWorkspaceSteps,
  engineWorkspaceOf,
  refuseUnclearWorkspace,
} from './engine-workspace.js';

const run = (command) => ({ kind: 'run', command, output: 'show' });
const set = (value): any => ({ kind: 'env', name: 'TF_WORKSPACE', value });
const facts = (workspace, ...plan) => ({ project: { workspace }, workflow: { plan } });
const PLAN = run('terragrunt plan -out $PLANFILE');

it.each([
  ['blue', { kind: 'plan', extraArgs: [] }],
  ['blue', run('terragrunt workspace select $WORKSPACE')],
  ['blue', run('TF_WORKSPACE=$WORKSPACE ./plan.sh')],
  ['blue', { kind: 'env-command', name: 'TF_WORKSPACE', command: 'echo $WORKSPACE' }],
  ['default', set('default')],
])('keeps the state of the project `blue` in %s after %j', (expected, step) => {
  expect(() => refuseUnclearWorkspace(facts('blue', step, PLAN))).not.toThrow();
  expect(engineWorkspaceOf(facts('blue', step, PLAN))).toBe(expected);
});

it('does not guess when no step selects the workspace', () => {
  expect(() => refuseUnclearWorkspace(facts('blue', PLAN))).toThrow('value: default');
  expect(() => refuseUnclearWorkspace(facts('default', PLAN))).not.toThrow();
});

it('lets no stage name another workspace than the plan was made in', () => {
  expect(() => checkWorkspaceSteps(facts('blue'), [set('blue')])).not.toThrow();
  expect(() => checkWorkspaceSteps(facts('blue'), [set('default')])).toThrow('than blue');
  expect(() => checkWorkspaceSteps(facts('blue', set('default')), [set('blue')])).toThrow(
    'than default',
  );
});
