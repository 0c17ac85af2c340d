import { UserError } from '#core/errors';
import type { Step } from '#core/workflow';
import { expandVariables } from '#engine/commands';
import { secretsOfVariable } from '#review/secret-names';
import type { CommandResult } from '#sandbox/sandbox';
import { customStepVariables, type Env } from './environment.js';
import { howInterrupted } from './faults.js';
import type { Run } from './run.js';

const MAX_VARIABLE_BYTES = 120 * 1024;

export type EngineStep = Extract<Step, { extraArgs: string[] }>;

/** What differs between the stages. Both hooks may refuse a step with a `UserError`. */
export interface StageRules {
  /** The engine's arguments, or null to leave the step out. */
  engineArgs(step: EngineStep, extraArgs: string[]): Promise<string[] | null>;
  /** Called before each command, and returns the environment to run it with. */
  beforeCommand?(step: Step, env: Env): Promise<Env>;
}

export interface ExecutedStep extends CommandResult {
  step: Step;
}

export interface StageResult {
  executed: ExecutedStep[];
  /** What `env` steps have set. */
  variables: Env;
  /** Not redacted. `culprit` is null if the stage ended between two commands. */
  failure: { output: string; culprit: ExecutedStep | null } | null;
}

/** Runs this phase's steps in order, up to the first that fails. */
export async function runStage(run: Run, rules: StageRules): Promise<StageResult> {
  const { phase, workflow } = run.spec;
  const executed: ExecutedStep[] = [];
  const variables: Env = {};
  const fail = (verdict: string, culprit: ExecutedStep | null = null): StageResult => {
    run.record('end', verdict);
    const output = culprit ? `${failureOutput(culprit)}\n\n${verdict}`.trimStart() : verdict;
    return { executed, variables, failure: { output, culprit } };
  };

  for (const [index, step] of workflow[phase].entries()) {
    const title = `Step ${index + 1} of the ${phase} stage (${describe(step)})`;
    if (run.stop.aborted)
      return fail(`${title} did not start: the run ${howInterrupted(run.stop)}.`);
    try {
      const result = await runStep(run, rules, step, variables);
      run.record(title, result?.output ?? ('extraArgs' in step ? 'Left out.' : ''));
      if (result === null) continue;
      const done = { ...result, step };
      executed.push(done);
      if (!succeeded(done)) return fail(`${title} ${howFailed(done, run.stop)}.`, done);
      if (step.kind === 'env-command') setVariable(run, variables, step.name, valueOf(result));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return fail(`${title} was refused. ${error.message}`);
    }
  }
  return { executed, variables, failure: null };
}

/** Not redacted. */
export function shownOutput({ executed }: StageResult): string {
  const isShown = (step: Step) =>
    step.kind === 'run' ? step.output === 'show' : step.kind === 'plan' || step.kind === 'apply';
  return executed
    .filter(({ step, output }) => isShown(step) && output.trim() !== '')
    .map(({ output }) => output.trimEnd())
    .join('\n');
}

async function runStep(run: Run, rules: StageRules, step: Step, variables: Env) {
  if (step.kind === 'env') {
    setVariable(run, variables, step.name, step.value);
    return null;
  }
  const customEnv = { ...run.env, ...customStepVariables(run.spec, run.projectDir), ...variables };
  const start = async (argv: [string, ...string[]], env: Env) => {
    const finalEnv = (await rules.beforeCommand?.(step, env)) ?? env;
    run.hasStartedSteps = true;
    const captureBytes = step.kind === 'env-command' ? MAX_VARIABLE_BYTES : undefined;
    return run.exec(argv, finalEnv, { captureBytes });
  };
  if ('command' in step) return start(['/bin/sh', '-c', step.command], customEnv);
  const extraArgs = step.extraArgs.map((arg) => expandVariables(arg, customEnv));
  const args = await rules.engineArgs(step, extraArgs);
  return args && start([run.view.engineBinary, ...args], { ...run.env, ...variables });
}

function setVariable(run: Run, variables: Env, name: string, value: string): void {
  run.redactor.learn(secretsOfVariable(name, value));
  variables[name] = value;
}

function valueOf({ captured }: CommandResult): string {
  if (captured !== null && !captured.includes('\0')) return captured.replace(/\n$/, '');
  throw new UserError('A variable can hold at most 120 KiB, and no NUL character.');
}

function succeeded({ step, exitCode }: ExecutedStep): boolean {
  return exitCode === 0 || (step.kind === 'plan' && exitCode === 2);
}

function describe(step: Step): string {
  return 'name' in step ? `env ${step.name}` : step.kind;
}

function howFailed({ exitCode }: ExecutedStep, stop: AbortSignal): string {
  if (stop.aborted) return howInterrupted(stop);
  return exitCode === null ? 'was killed by a signal' : `failed with exit code ${exitCode}`;
}

function failureOutput({ step, output }: ExecutedStep): string {
  const hidden = step.kind === 'run' && step.output === 'hide';
  return hidden ? "This step's output is hidden by the workflow." : output.trimEnd();
}
