import { UserError } from '#core/errors';
import type { CustomStep, OutputFilter, Shell } from '#core/workflow';
import type { PatternCompiler } from '../pattern.js';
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
  'import',
  'state_rm',
] as const;
const STEP_KINDS = [...BUILT_IN_STEPS, 'run', 'env', 'multienv'] as const;
const COMMAND_KEYS = ['command', 'shell', 'shellArgs'] as const;

export type BuiltInKind = (typeof BUILT_IN_STEPS)[number];
export type AnyStep = { kind: BuiltInKind; extraArgs: string[] } | CustomStep;

type Field<Key> = (key: Key) => YamlValue;

/** Empty for `sh -c`, so that spelling the default out changes no digest. */
export function readShell(
  field: Field<'shell' | 'shellArgs'>,
  fallback?: string,
): { shell?: Shell } {
  const shellArgs = field('shellArgs');
  const program = field('shell').checked((text) => (text.trim() === '' ? 'is empty' : null));
  const args = (shellArgs.shape === 'list'
    ? shellArgs.list((arg) => arg.text())
    : shellArgs.text()?.split(' ').filter(Boolean)) ?? ['-c'];
  const hasDefaultArgs = args.length === 1 && args[0] === '-c';
  if (field('shell').shape === 'absent' && fallback === undefined && !hasDefaultArgs) {
    shellArgs.refuse('needs `shell` beside it, such as `shell: bash`');
  }
  const shell: Shell = [program ?? fallback ?? 'sh', ...args];
  return shell[0] === 'sh' && hasDefaultArgs ? {} : { shell };
}

function readOutputItem(item: YamlValue, patterns: PatternCompiler) {
  if (item.shape !== 'map') return item.oneOf(['show', 'hide', 'strip_refreshing']);
  return item
    .fields(['filter_regex'])('filter_regex')
    .required('filter_regex: "(token: )\\\\S+"')
    .parsed((regex) => {
      if (regex === '') throw new UserError('is empty');
      patterns.compile(`/${regex}/`);
      return { regex };
    });
}

function readRun(value: YamlValue, patterns: PatternCompiler): CustomStep | undefined {
  if (value.shape !== 'map') {
    const command = value.required('./script.sh').text();
    return command === undefined ? undefined : { kind: 'run', command, output: 'show' };
  }
  const field = value.fields([...COMMAND_KEYS, 'output']);
  const command = field('command').required('./script.sh').text();
  const read = (item: YamlValue) => readOutputItem(item, patterns);
  const output = field('output');
  const items = output.shape === 'list' ? (output.list(read) ?? []) : [read(output) ?? 'show'];
  const filters = items.filter((item): item is OutputFilter => item !== 'show' && item !== 'hide');
  const options = { ...(filters.length > 0 && { filters }), ...readShell(field) };
  if (command === undefined) return undefined;
  return { kind: 'run', command, output: items.includes('hide') ? 'hide' : 'show', ...options };
}

function readMultienv(value: YamlValue): CustomStep | undefined {
  const field = value.shape === 'map' ? value.fields([...COMMAND_KEYS, 'output']) : undefined;
  const command = (field?.('command') ?? value).required('./variables.sh').text();
  const output = field?.('output').oneOf(['show', 'hide']) ?? 'hide';
  const shell = field && readShell(field);
  return command === undefined ? undefined : { kind: 'multienv', command, output, ...shell };
}

function readEnv(step: YamlValue): CustomStep | undefined {
  const field = step.fields(['name', 'value', ...COMMAND_KEYS]);
  const name = field('name').required('name: REGION').checked(envNameProblem);
  const [value, command] = [field('value').text(), field('command').text()];
  const shell = readShell(field);
  if ((value === undefined) === (command === undefined)) {
    return step.refuse('needs either `value` or `command`');
  }
  if (command === undefined && shell.shell)
    return field('shell').refuse('needs `command` beside it');
  if (name === undefined) return undefined;
  if (command !== undefined) return { kind: 'env-command', name, command, ...shell };
  return { kind: 'env', name, value: value ?? '' };
}

function readExtraArg(arg: YamlValue): string | undefined {
  const text = arg.text();
  if (text !== undefined && /\$\(|`/.test(text)) {
    arg.warn('is passed on as text: no shell runs a command in it. Use an `env` step.');
  }
  if (text !== undefined && /^(?:--?var=)?\w+=(['"]).*\1$/s.test(text)) {
    arg.warn('keeps the quotes around its value: no shell removes them. Leave them out.');
  }
  return text;
}

export function readStep(step: YamlValue, patterns: PatternCompiler): AnyStep | undefined {
  if (step.shape !== 'map') {
    const kind = step.oneOf(BUILT_IN_STEPS);
    return kind && { kind, extraArgs: [] };
  }
  const keys = step.entries();
  if (keys.size !== 1) return step.refuse('must have one key. Start each step with its own dash');
  const field = step.fields(STEP_KINDS);
  const kind = STEP_KINDS.find((candidate) => keys.has(candidate));
  if (kind === undefined) return undefined;
  if (kind === 'run') return readRun(field(kind), patterns);
  if (kind === 'env') return readEnv(field(kind));
  if (kind === 'multienv') return readMultienv(field(kind));
  const extraArgs = field(kind).fields(['extra_args'])('extra_args');
  return { kind, extraArgs: extraArgs.list(readExtraArg) ?? [] };
}
