import { DEFAULT_WORKFLOW, type PolicyStep, type Step } from '#core/workflow';
import { PatternCompiler } from '../pattern.js';
import type { Stages } from '../settings.js';
import type { YamlValue } from '../yaml/yaml-value.js';
import { readStep, type BuiltInKind } from './steps.js';

type StageName = 'plan' | 'apply' | 'import' | 'state_rm';

/** The stages that may hold each built-in step. The first is its own. */
const HOMES: Record<BuiltInKind, string[]> = {
  init: ['plan', 'apply', 'import', 'state_rm'],
  plan: ['plan', 'apply'],
  apply: ['apply'],
  show: ['plan'],
  fmt: ['plan'],
  validate: ['plan'],
  policy_check: ['policy_check'],
  import: ['import'],
  state_rm: ['state_rm'],
};

/** Variables that keep Atlantis's runs out of each other's way, and would break a run here. */
const NEEDLESS = new Map([
  ['TF_DATA_DIR', 'every run has a `TF_DATA_DIR` of its own'],
  ['TF_PLUGIN_CACHE_DIR', 'the worker caches providers, and runs share no directory'],
]);

const FILE = (name: string) => String.raw`"?\$\{?${name}\}?"?`;
/** How a workflow spells the built-in `show` when Atlantis's own cannot find the plan. */
const SPELLS_SHOW = new RegExp(
  String.raw`^(?:terraform|tofu|terragrunt)[\w.\${}]*\s+show(?:\s+-no-color)?\s+-json(?:\s+-no-color)?` +
    String.raw`\s+${FILE('PLANFILE')}\s*>\s*${FILE('SHOWFILE')}$`,
);

function readStageStep(
  value: YamlValue,
  stage: StageName,
  patterns: PatternCompiler,
): Step | undefined {
  const step = readStep(value, patterns);
  if (step && 'name' in step && NEEDLESS.has(step.name)) {
    value.warn(`is skipped: ${NEEDLESS.get(step.name)}. Remove it.`);
    return undefined;
  }
  if (!step || !('extraArgs' in step)) return step;
  const { kind, extraArgs } = step;
  if (stage === 'plan' && kind === 'apply') {
    return value.refuse('would apply before any approval. Move it to the `apply` stage');
  }
  if (kind === 'policy_check' || !HOMES[kind].includes(stage)) {
    return value.refuse(`belongs in the \`${HOMES[kind][0]}\` stage. Move it there`);
  }
  if (stage === 'apply' && (kind === 'init' || kind === 'plan')) {
    value.warn('is skipped whenever the `plan` stage leaves a plan. Remove it.');
  }
  return { kind, extraArgs };
}

function readPolicyStep(value: YamlValue, patterns: PatternCompiler): PolicyStep | undefined {
  const step = readStep(value, patterns);
  if (step?.kind === 'run' && SPELLS_SHOW.test(step.command.trim())) {
    return { kind: 'show', extraArgs: [] };
  }
  if (step && 'command' in step && /\$\{?PLANFILE\b/.test(step.command)) {
    return value.refuse(
      'uses `$PLANFILE`, which this stage does not get. `$SHOWFILE` holds the plan as JSON',
    );
  }
  if (!step || !('extraArgs' in step)) return step;
  const { kind, extraArgs } = step;
  if (kind === 'show' || kind === 'policy_check') return { kind, extraArgs };
  return value.refuse(
    'cannot run in this stage, which takes `show`, `policy_check`, `run`, `env` and `multienv`',
  );
}

function readWorkflow(workflow: YamlValue, patterns: PatternCompiler): Stages {
  const stage = workflow.fields(['plan', 'apply', 'policy_check', 'import', 'state_rm']);
  const stepsOf = (name: StageName | 'policy_check') => stage(name).fields(['steps'])('steps');
  const read = (name: StageName) => stepsOf(name).list((one) => readStageStep(one, name, patterns));
  const [plan, apply, importing, stateRm] = [
    read('plan'),
    read('apply'),
    read('import'),
    read('state_rm'),
  ];
  return {
    plan: plan ?? DEFAULT_WORKFLOW.plan,
    apply: apply ?? DEFAULT_WORKFLOW.apply,
    policyCheck: stepsOf('policy_check').list((one) => readPolicyStep(one, patterns)),
    ...(importing && { import: importing }),
    ...(stateRm && { stateRm }),
  };
}

/** Safe for a repository's own file: it runs nothing, and `patterns` bounds the cost of filters. */
export function readWorkflows(
  value: YamlValue,
  patterns = new PatternCompiler(),
): Map<string, Stages> {
  return new Map(
    Array.from(value.entries(), ([name, workflow]) => [name, readWorkflow(workflow, patterns)]),
  );
}
