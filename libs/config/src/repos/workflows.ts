import {
  DEFAULT_WORKFLOW,
  type CustomStep,
  type Phase,
  type PolicyStep,
  type Step,
} from '#core/workflow';
import type { Stages } from '../settings.js';
import { unimplementedTable } from '../unimplemented.js';
import type { YamlValue } from '../yaml/yaml-value.js';
import { envNameProblem } from './credentials.js';

const BUILT_IN_STEPS = [
  'init',
  'plan',
  'apply',
  'show',
  'fmt',
  'validate',
  'policy_check',
] as const;
const STEP_KINDS = [...BUILT_IN_STEPS, 'run', 'env'] as const;

type AnyStep = { kind: (typeof BUILT_IN_STEPS)[number]; extraArgs: string[] } | CustomStep;

const LATER_STAGES = unimplementedTable([['import state_rm', {}]]);
const LATER_STEPS = unimplementedTable([['import state_rm multienv', {}]]);
const SHELL_KEYS = unimplementedTable([
  ['shell', { harmless: ['sh'], remedy: 'Call the shell in the command itself.' }],
  ['shellArgs', { harmless: ['-c'], remedy: 'Call the shell in the command itself.' }],
]);

function readRun(value: YamlValue): CustomStep | undefined {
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

function readEnv(step: YamlValue): CustomStep | undefined {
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

function readStep(step: YamlValue): AnyStep | undefined {
  if (step.shape !== 'map') {
    const word = step.summary();
    if (LATER_STEPS.has(word)) return step.refuse(`is \`${word}\`, which is not supported yet`);
    const kind = step.oneOf(BUILT_IN_STEPS);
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
  const read = (value: YamlValue): Step | undefined => {
    const step = readStep(value);
    if (!step || !('extraArgs' in step)) return step;
    const { kind, extraArgs } = step;
    if (kind === 'policy_check')
      return value.refuse('belongs in the `policy_check` stage. Move it there');
    if (phase === 'apply' && ['show', 'fmt', 'validate'].includes(kind)) {
      return value.refuse('belongs in the `plan` stage. Move it there');
    }
    if (phase === 'plan' && kind === 'apply') {
      return value.refuse('would apply before any approval. Move it to the `apply` stage');
    }
    if (phase === 'apply' && (kind === 'init' || kind === 'plan')) {
      value.warn('is skipped whenever the `plan` stage leaves a plan. Remove it.');
    }
    return { kind, extraArgs };
  };
  return steps.list(read) ?? DEFAULT_WORKFLOW[phase];
}

function readPolicyStep(value: YamlValue): PolicyStep | undefined {
  const step = readStep(value);
  if (step && 'command' in step && /\$\{?PLANFILE\b/.test(step.command)) {
    return value.refuse(
      'uses `$PLANFILE`, which this stage does not get. `$SHOWFILE` holds the plan as JSON',
    );
  }
  if (!step || !('extraArgs' in step)) return step;
  const { kind, extraArgs } = step;
  if (kind === 'show' || kind === 'policy_check') return { kind, extraArgs };
  return value.refuse(
    'cannot run in this stage, which takes `show`, `policy_check`, `run` and `env`',
  );
}

export function readWorkflows(value: YamlValue): Map<string, Stages> {
  const workflows = new Map<string, Stages>();
  for (const [name, workflow] of value.entries()) {
    const stage = workflow.fields(['plan', 'apply', 'policy_check'], LATER_STAGES);
    workflows.set(name, {
      plan: readStage(stage('plan'), 'plan'),
      apply: readStage(stage('apply'), 'apply'),
      policyCheck: stage('policy_check').fields(['steps'])('steps').list(readPolicyStep),
    });
  }
  return workflows;
}
