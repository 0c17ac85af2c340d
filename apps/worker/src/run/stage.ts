import { UserError } from '#core/errors';
import { wordsOfExtraArgs } from '#core/extra-args';
import { readText } from '#core/log-text';
import type { Step } from '#core/workflow';
import { checkArgs, expandVariables, showArgs } from '#engine/commands';
import { unformattedPlaces } from '#engine/fmt-diff';
import { LiveFilter, type Exposure } from '#review/live-filter';
import type { CommandResult } from '#sandbox/sandbox';
import { AtlantisHabits } from './atlantis-habits.js';
import { customStepVariables, type Env } from './environment.js';
import { howInterrupted, howItEnded } from './faults.js';
import { filterOutput } from './output-filters.js';
import type { Run } from './run.js';
import { shellCommand } from './shell-command.js';
import {
  exposureOf,
  FILTERED_LATER,
  HIDDEN_OUTPUT,
  isHidden,
  type Foreknowledge,
} from './step-exposure.js';
import { captureBytesOf, namesSetBy, setVariable, takeVariables } from './step-variables.js';

export type EngineStep = Extract<Step, { kind: 'init' | 'plan' | 'apply' | 'import' | 'state_rm' }>;

/** What differs between the stages. Both hooks may refuse a step with a `UserError`. */
export interface StageRules {
  readonly foreknowledge: Foreknowledge;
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

export interface Stage {
  name: string;
  steps: Step[];
}

/** Runs a stage's steps in order, up to the first that fails. By default the stage is the phase's. */
export async function runStage(
  run: Run,
  rules: StageRules,
  { name, steps }: Stage = { name: run.spec.phase, steps: run.spec.workflow[run.spec.phase] },
): Promise<StageResult> {
  const executed: ExecutedStep[] = [];
  const variables: Env = {};
  const habits = await AtlantisHabits.of(run);
  const fail = (verdict: string, culprit: ExecutedStep | null = null): StageResult => {
    run.record('end', verdict);
    const output = culprit
      ? `${failureOutput(culprit, run.spec.project.dir)}\n\n${verdict}`.trimStart()
      : verdict;
    return { executed, variables, failure: { output, culprit } };
  };

  for (const [index, step] of steps.entries()) {
    const title = `Step ${index + 1} of the ${name} stage (${describe(step)})`;
    if (run.stop.aborted)
      return fail(`${title} did not start: the run ${howInterrupted(run.stop)}.`);
    try {
      const exposure = exposureOf(step, steps.slice(index + 1), rules.foreknowledge);
      const result = await logged(run, { title, step, exposure }, (onOutput) =>
        runStep(run, step, { rules, habits, variables }, onOutput),
      );
      if (result === null) continue;
      const done = { ...result, step };
      executed.push(done);
      if (!succeeded(done)) return fail(`${title} ${howFailed(done, run.stop)}.`, done);
      takeVariables(run, variables, step, result);
      await habits.checkAfter(step, variables);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return fail(`${title} was refused. ${error.message}`);
    }
  }
  return { executed, variables, failure: null };
}

/** Not redacted. */
export function shownOutput({ executed }: StageResult): string {
  return executed
    .map((done) => shownPartOf(done).trimEnd())
    .filter((output) => output !== '')
    .join('\n');
}

function shownPartOf(done: ExecutedStep): string {
  const { step, output } = done;
  if (step.kind === 'multienv') return step.output === 'show' ? namesSetBy(done) : '';
  if (step.kind === 'run') return step.output === 'show' ? output : '';
  return isEngineStep(step) && step.kind !== 'init' ? output : '';
}

/** Gives a step's output to the live log and to the final one, which keeps more than a comment can use. */
async function logged(
  run: Run,
  { title, step, exposure }: { title: string; step: Step; exposure: Exposure },
  work: (onOutput: (chunk: Buffer) => void) => Promise<CommandResult | null>,
): Promise<CommandResult | null> {
  run.live.write(run.redactor.redact(`--- ${title}`));
  if (isHidden(step)) run.live.write(HIDDEN_OUTPUT);
  else if (exposure === 'nothing') run.live.write(FILTERED_LATER);
  const filter = new LiveFilter(run.redactor, exposure);
  const output = await run.transcript.spoolIn(run.workspace.root);
  const result = await run.live.follow(filter, () =>
    work((chunk) => {
      filter.write(chunk);
      output.write(chunk);
    }),
  );
  const isLeftOut = result === null && 'extraArgs' in step;
  const filtered = (text: string) => filterOutput(step, text, run.redactor);
  // A filter's pattern may span any number of lines.
  const hasFilters = step.kind === 'run' && step.filters !== undefined;
  const text = hasFilters ? filtered(await readText(output.text())) : output.text();
  run.record(title, isLeftOut ? 'Left out.' : text, isHidden(step));
  return result && { ...result, output: filtered(result.output) };
}

async function runStep(
  run: Run,
  step: Step,
  { rules, habits, variables }: { rules: StageRules; habits: AtlantisHabits; variables: Env },
  onOutput: (chunk: Buffer) => void,
) {
  if (step.kind === 'env') {
    setVariable(run, variables, step.name, step.value);
    return null;
  }
  const customEnv = { ...run.env, ...customStepVariables(run.spec, run.projectDir), ...variables };
  const start = async (argv: [string, ...string[]], env: Env) => {
    const finalEnv = (await rules.beforeCommand?.(step, env)) ?? env;
    run.hasStartedSteps = true;
    const captureBytes = captureBytesOf(step);
    return run.exec(argv, finalEnv, { captureBytes, onOutput });
  };
  if ('command' in step)
    return start(shellCommand(step), await habits.environmentFor(step, customEnv));
  const words = wordsOfExtraArgs(step.extraArgs, (text) => expandVariables(text, customEnv));
  const extraArgs = step.kind === 'init' ? await habits.initOptions(words) : words;
  if (step.kind === 'show') {
    const argv = [run.view.engineBinary, ...showArgs(run.planFile)];
    return start(['/bin/sh', '-c', 'exec "$@" >"$SHOWFILE"', 'show', ...argv], customEnv);
  }
  const args = isEngineStep(step)
    ? await rules.engineArgs(step, extraArgs)
    : checkArgs(step.kind, extraArgs);
  return args && start([run.view.engineBinary, ...args], { ...run.env, ...variables });
}

function isEngineStep(step: Step): step is EngineStep {
  return ['init', 'plan', 'apply', 'import', 'state_rm'].includes(step.kind);
}

function succeeded({ step, exitCode }: ExecutedStep): boolean {
  return exitCode === 0 || (step.kind === 'plan' && exitCode === 2);
}

function describe(step: Step): string {
  return 'name' in step ? `env ${step.name}` : step.kind;
}

function howFailed({ exitCode }: ExecutedStep, stop: AbortSignal): string {
  if (stop.aborted) return howInterrupted(stop);
  return howItEnded(exitCode);
}

function failureOutput({ step, output }: ExecutedStep, dir: string): string {
  if (step.kind === 'fmt') return [...unformattedPlaces(output, dir), '', output].join('\n').trim();
  return isHidden(step) ? HIDDEN_OUTPUT : output.trimEnd();
}
