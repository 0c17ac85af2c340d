import { DEFAULT_WORKFLOW, type Phase, type Step, type Workflow } from '#core/workflow';
import { unimplementedTable } from '../unimplemented.js';
import type { YamlValue } from '../yaml/yaml-value.js';
import { envNameProblem } from './credentials.js';

const ENGINE_STEPS = ['init', 'plan', 'apply'] as const;
const STEP_KINDS = [...ENGINE_STEPS, 'run', 'env'] as const;

const LATER_STAGES = unimplementedTable([['policy_check import state_rm', {}]]);
const LATER_STEPS = unimplementedTable([['show policy_check import state_rm multienv', {}]]);
const SHELL_KEYS = unimplementedTable([
  ['shell', { harmless: ['sh'], remedy: 'Call the shell in the command itself.' }],
  ['shellArgs', { harmless: ['-c'], remedy: 'Call the shell in the command itself.' }],
]);

function readRun(value: YamlValue): Step | undefined {
  const field = value.shape === 'map' ? value.fields(['command', 'output'], SHELL_KEYS) : undefined;
  const command = (field?.('command') ?? value).required('./script.sh').text();
  const output = field ? readOutput(field('output')) : undefined;
  return command === undefined ? undefined : { kind: 'run', command, output: output ?? 'show' };
}

function readOutput(value: YamlValue): 'show' | 'hide' | undefined {
  if (value.shape === 'list' || value.summary() === 'strip_refreshing') {
    return value.refuse('does not support lists or `strip_refreshing` yet. Use `show` or `hide`');
  }
  return value.oneOf(['show', 'hide']);
}

function readEnv(step: YamlValue): Step | undefined {
  const field = step.fields(['name', 'value', 'command'], SHELL_KEYS);
  const name = field('name').required('name: REGION').checked(envNameProblem);
  const [value, command] = [field('value').text(), field('command').text()];
  if ((value === undefined) === (command === undefined)) {
    return step.refuse('needs either `value` or `command`');
  }
  if (name === undefined) return undefined;
  if (command !== undefined) return { kind: 'env-command', name, command };
  return { kind: 'env', name, value: value ?? '' };
}

function readStep(step: YamlValue): Step | undefined {
  if (step.shape !== 'map') {
    const word = step.summary();
    if (LATER_STEPS.has(word)) return step.refuse(`is \`${word}\`, which is not supported yet`);
    const kind = step.oneOf(ENGINE_STEPS);
    return kind && { kind, extraArgs: [] };
  }
  const keys = step.entries();
  if (keys.size !== 1) return step.refuse('must have one key. Start each step with its own dash');
  const field = step.fields(STEP_KINDS, LATER_STEPS);
  const kind = STEP_KINDS.find((candidate) => keys.has(candidate));
  if (kind === undefined) return undefined;
  if (kind === 'run') return readRun(field(kind));
  if (kind === 'env') return readEnv(field(kind));
  const extraArgs = field(kind).fields(['extra_args'])('extra_args');
  return { kind, extraArgs: extraArgs.list((arg) => arg.text()) ?? [] };
}

function readStage(stage: YamlValue, phase: Phase): Step[] {
  const steps = stage.fields(['steps'])('steps');
  const read = (value: YamlValue) => {
    const step = readStep(value);
    if (phase === 'plan' && step?.kind === 'apply') {
      return value.refuse('would apply before any approval. Move it to the `apply` stage');
    }
    if (phase === 'apply' && (step?.kind === 'init' || step?.kind === 'plan')) {
      value.warn('is skipped whenever the `plan` stage leaves a plan. Remove it.');
    }
    return step;
  };
  return steps.list(read) ?? DEFAULT_WORKFLOW[phase];
}

export function readWorkflows(value: YamlValue): Map<string, Workflow> {
  const workflows = new Map<string, Workflow>();
  for (const [name, workflow] of value.entries()) {
    const stage = workflow.fields(['plan', 'apply'], LATER_STAGES);
    workflows.set(name, {
      plan: readStage(stage('plan'), 'plan'),
      apply: readStage(stage('apply'), 'apply'),
    });
  }
  return workflows;
}
