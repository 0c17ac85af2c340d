import { UserError } from '#core/errors';
import type { PolicyStep, Step } from '#core/workflow';
import { secretsOfVariable } from '#review/secret-names';
import type { CommandResult } from '#sandbox/sandbox';
import { FIXED_VARIABLES, type Env } from './environment.js';
import { parseMultienv } from './multienv.js';
import type { Run } from './run.js';

const MAX_VARIABLE_BYTES = 120 * 1024;

/** Undefined for a step whose standard output is only text to show. */
export function captureBytesOf({ kind }: Step | PolicyStep): number | undefined {
  return kind === 'env-command' || kind === 'multienv' ? MAX_VARIABLE_BYTES : undefined;
}

export function setVariable(run: Run, variables: Env, name: string, value: string): void {
  run.redactor.learn(secretsOfVariable(name, value));
  variables[name] = value;
}

/** Adds what a step that has succeeded printed as variables, if it is of such a kind. */
export function takeVariables(
  run: Run,
  variables: Env,
  step: Step | PolicyStep,
  result: CommandResult,
): void {
  if (step.kind === 'env-command') setVariable(run, variables, step.name, valueOf(result));
  if (step.kind !== 'multienv') return;
  const pairs = parseMultienv(valueOf(result));
  // All are learned before any is refused, since the step may have printed them elsewhere too.
  run.redactor.learn(pairs.flatMap((pair) => secretsOfVariable(...pair)));
  for (const [name, value] of pairs) {
    if (FIXED_VARIABLES.includes(name)) {
      throw new UserError(`Planlock sets ${name} itself. Leave it out of the step's output.`);
    }
    variables[name] = value;
  }
}

/** What a `multienv` step shows in place of its output. */
export function namesSetBy(result: CommandResult): string {
  const names = parseMultienv(valueOf(result)).map(([name]) => name);
  return `Variables set: ${names.join(', ') || 'none'}`;
}

function valueOf({ captured }: CommandResult): string {
  if (captured !== null && !captured.includes('\0')) return captured.replace(/\n$/, '');
  throw new UserError('A variable can hold at most 120 KiB, and no NUL character.');
}
