import { UserError } from '#core/errors';
import { wordsOfExtraArgs } from '#core/extra-args';
import type { PolicyCheckSpec, PolicySetFiles } from '#core/policy';
import type { CustomStep, PolicyStep } from '#core/workflow';
import { expandVariables } from '#engine/commands';
import { BoundedOutput } from '#sandbox/bounded-output';
import type { Env } from '../run/environment.js';
import { howItEnded } from '../run/faults.js';
import { filterOutput } from '../run/output-filters.js';
import type { Run } from '../run/run.js';
import { shellCommand } from '../run/shell-command.js';
import { HIDDEN_OUTPUT, isHidden } from '../run/step-exposure.js';
import { captureBytesOf, setVariable, takeVariables } from '../run/step-variables.js';
import { conftestArgs, conftestVerdict, versionProblem } from './conftest.js';
import type { PolicyWorkspace } from './policy-workspace.js';
import { couldNotRun, customVerdict, type Verdict } from './verdict.js';

export const EXTRA_SET = 'Custom';

const MAX_REPORT_BYTES = 16 * 1024 * 1024;

/** Runs the `policy_check` stage, and collects what its steps say of each set. */
export class PolicyStage {
  private readonly verdicts = new Map<string, Verdict[]>();
  private readonly env: Env;
  /** The sets that the next `run` steps speak for. */
  private readonly unclaimed: string[];

  constructor(
    private readonly run: Run,
    private readonly spec: PolicyCheckSpec,
    private readonly place: PolicyWorkspace,
    private readonly planJson: string,
  ) {
    this.env = place.environment();
    for (const { name, problem } of spec.sets) {
      this.verdicts.set(name, problem === null ? [] : [couldNotRun(problem)]);
    }
    const conftestChecksAll = spec.steps.some(({ kind }) => kind === 'policy_check');
    this.unclaimed = conftestChecksAll ? [] : [...this.verdicts.keys()];
  }

  /** Throws if a step that speaks for no set fails, since then nothing can be relied on. */
  async perform(): Promise<Map<string, Verdict[]>> {
    await this.checkVersion();
    await this.place.write('SHOWFILE', this.planJson);
    for (const [index, step] of this.spec.steps.entries()) {
      const title = `Step ${index + 1} of the policy_check stage (${step.kind})`;
      this.run.live.write(`--- ${title}`);
      await this.runStep(step, title);
      this.run.stop.throwIfAborted();
    }
    return this.verdicts;
  }

  private async checkVersion(): Promise<void> {
    const { conftest } = this.place;
    if (this.spec.conftestVersion === null || conftest === null) return;
    const { output } = await this.place.exec([conftest, '--version'], 'empty', { env: this.env });
    const problem = versionProblem(this.spec.conftestVersion, output);
    if (problem !== null) throw new UserError(problem);
  }

  private async runStep(step: PolicyStep, title: string): Promise<void> {
    if ('command' in step) return this.runCommand(step, title);
    if (step.kind === 'env') return setVariable(this.run, this.env, step.name, step.value);
    if (step.kind === 'show') return this.place.write('SHOWFILE', this.planJson);
    const extraArgs = wordsOfExtraArgs(step.extraArgs, (text) => expandVariables(text, this.env));
    const report = [];
    for (const set of this.spec.sets.filter(({ problem }) => problem === null)) {
      const verdict = await this.runConftest(set, extraArgs);
      this.add(set.name, verdict);
      this.run.record(`${title}: ${set.name}, ${verdict.outcome}`, verdict.output);
      const Passed = verdict.outcome === 'passed';
      report.push({ PolicySetName: set.name, PolicyOutput: verdict.output, Passed });
    }
    await this.place.write('POLICYCHECKFILE', JSON.stringify(report));
  }

  private async runConftest(set: PolicySetFiles, extraArgs: string[]): Promise<Verdict> {
    const { conftest, showFile } = this.place;
    if (conftest === null) {
      return couldNotRun(
        "conftest is not installed. Put it on the worker's PATH, or in a --sandbox-mount.",
      );
    }
    if (!set.files.some(({ path }) => path.endsWith('.rego'))) {
      return couldNotRun('This set holds no .rego file. Check its path in the repo config.');
    }
    const args = conftestArgs(this.place.dirOf(set), showFile, extraArgs);
    const options = { env: this.env, captureBytes: MAX_REPORT_BYTES };
    return conftestVerdict(await this.place.exec([conftest, ...args], 'empty', options));
  }

  private async runCommand(step: Extract<CustomStep, { command: string }>, title: string) {
    const collected = new BoundedOutput(MAX_REPORT_BYTES / 2);
    const result = await this.place.exec(shellCommand(step), 'project', {
      env: this.env,
      captureBytes: captureBytesOf(step),
      onOutput: (chunk) => collected.write(chunk),
    });
    const whole = collected.text();
    const output = filterOutput(step, whole, this.run.redactor);
    this.run.record(title, output, isHidden(step));
    if (this.spec.custom && step.kind === 'run' && !isHidden(step)) {
      const verdict = collected.isWhole
        ? filteredVerdict(customVerdict(result.exitCode, whole), step, this.run)
        : couldNotRun('The step printed more than 16 MiB, in which a failure could be missed.');
      this.add(this.unclaimed.shift() ?? EXTRA_SET, verdict);
    } else if (result.exitCode !== 0) {
      const shown = isHidden(step) ? HIDDEN_OUTPUT : output;
      throw new UserError(`${shown.trim()}\n${title} ${howItEnded(result.exitCode)}.`);
    } else {
      takeVariables(this.run, this.env, step, result);
    }
  }

  private add(set: string, verdict: Verdict): void {
    this.verdicts.set(set, [...(this.verdicts.get(set) ?? []), verdict]);
  }
}

/** A filter changes what is shown, and never the outcome. */
function filteredVerdict(verdict: Verdict, step: PolicyStep, run: Run): Verdict {
  return { ...verdict, output: filterOutput(step, verdict.output, run.redactor) };
}
