import { isListedVarFile } from '#core/comment/plan-args';
import { UserError } from '#core/errors';
import type { PlanRunSpec } from '#core/run-gateway';
import type { Step } from '#core/workflow';
import { initArgs, planArgs } from '#engine/commands';
import { findVariableOptions } from '#engine/variables';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import type { EngineStep, StageRules } from '../run/stage.js';
import { PlanSources } from '../sources/plan-sources.js';
import { isPlainFile } from '../workspace/plain-files.js';
import { channelEnvOf } from './provider-links.js';

/** Spares `init` a sixth of its work. The other commands hold schemas, and would take far more memory. */
const RARER_COLLECTIONS = { GOGC: '400' };

export class PlanRules implements StageRules {
  readonly foreknowledge = 'none';
  /** What the last built-in `plan` step was given beside Planlock's own arguments. */
  planOptions: string[] = [];
  readonly sources: PlanSources;

  constructor(
    protected readonly run: Run,
    protected readonly spec: PlanRunSpec,
  ) {
    this.sources = new PlanSources(run, spec);
  }

  async beforeCommand(step: Step, env: Env): Promise<Env> {
    const channel = step.kind === 'plan' ? await channelEnvOf(this.run) : {};
    const tuning = step.kind === 'init' ? RARER_COLLECTIONS : {};
    return this.sources.beforeCommand(step, { ...channel, ...tuning, ...env });
  }

  async engineArgs(step: EngineStep, extraArgs: string[]): Promise<string[]> {
    if (step.kind === 'init') return initArgs(extraArgs);
    this.planOptions = [...extraArgs, ...this.spec.args, ...(await this.workspaceVarFile())];
    await this.refuseOutsideVarFiles(this.planOptions);
    // A check that did not look at the real objects could not fail.
    const refresh = this.spec.check ? ['-refresh=true'] : [];
    return planArgs(this.run.planFile, [...this.planOptions, ...refresh]);
  }

  async refuseOutsideVarFiles(args: string[]): Promise<void> {
    for (const { flag, value } of findVariableOptions(args)) {
      if (flag !== 'var-file' || isListedVarFile(value, this.spec.varFileDirs ?? [])) continue;
      if ((await this.run.locate(value)) === null) {
        throw new UserError(`The var file ${value} leads outside the repository.`);
      }
    }
  }

  /** One that leads outside is named too, so that it is refused and not passed over. */
  protected async workspaceVarFile(): Promise<string[]> {
    const file = `env/${this.spec.project.workspace}.tfvars`;
    const onHost = await this.run.locate(file);
    return onHost === null || (await isPlainFile(onHost)) ? [`-var-file=${file}`] : [];
  }
}
